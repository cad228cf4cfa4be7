// The frame around the four views: tabs, keys, status and errors.

import { listsView } from "./lists.js";
import { namesView } from "./names.js";
import { button, element, fill, notice } from "./parts.js";
import { progressView } from "./progress.js";
import { sentencesView } from "./sentences.js";
import { request, shared } from "./server.js";
import { isChinese, percent, say } from "./words.js";

const $ = (selector) => document.querySelector(selector);

// Each view draws into an element of its own, so a late reply cannot draw over another view.
const views = new Map(
  Object.entries({ names: namesView, lists: listsView, sentences: sentencesView, progress: progressView }).map(([name, make]) => {
    const node = element("div", { id: `${name}-view` });
    return [name, { node, ...make(node) }];
  }),
);
let view = null;
let mistake = ""; // Why the user's last action failed.
let fault = ""; // Why the status cannot be had.

function open() {
  const name = views.has(location.hash.slice(1)) ? location.hash.slice(1) : "names";
  const tab = (other) => element("a", { href: `#${other}`, ariaCurrent: other === name ? "page" : null }, say(other));
  fill($("nav"), [...views.keys()].map(tab));
  const address = new URL(location);
  address.searchParams.set("lang", isChinese ? "en" : "zh");
  fill(Object.assign($("#language"), { href: address }), say("otherLanguage"));
  view = shared.status.types && views.get(name);
  fill($("main"), view ? view.node : element("section", {}, notice(say("loading"), true)));
  view?.open();
}

function showStatus() {
  const { busy, error, read } = shared.status;
  const working = !read ? say("starting") : read < 1 ? say("reading", percent(read)) : say("learning");
  const isStopped = Boolean(error || fault);
  fill($("#activity"), isStopped ? say("stopped") : busy ? working : say("upToDate")).className = isStopped ? "stopped" : busy ? "busy" : "";
  const problem = fault || mistake || (error ? say("cannotLearn", error) : "");
  if (problem !== $("#problem").dataset.text) {
    $("#problem").dataset.text = problem;
    const retry = !fault && !mistake && button(say("retry"), () => request("refit", {}));
    fill($("#problem"), element("span", {}, problem), retry).hidden = !problem;
  }
}

async function poll() {
  try {
    await request("status");
    await (view ? view.tick?.() : shared.status.types && open());
    fault = "";
  } catch (error) {
    fault = error.message;
  }
  showStatus();
  setTimeout(poll, view ? 1000 : 200);
}

addEventListener("keydown", (event) => {
  mistake = "";
  const pressesControl = event.target.matches("button, a, summary") && ["Enter", " "].includes(event.key);
  if (event.ctrlKey || event.metaKey || event.altKey || pressesControl || event.target.matches("input, textarea")) return;
  const action = view?.action?.(event.key.toLowerCase(), event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat || event.key.startsWith("Arrow")) action(); // A key that is held down answers once.
});
addEventListener("pointerdown", () => (mistake = ""));
for (const type of ["mouseup", "touchend"]) addEventListener(type, () => view?.select?.());
addEventListener("hashchange", open);
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  if (shared.isOffline) fault = event.reason.message;
  else mistake = event.reason.message;
  showStatus();
});

shared.onStatus = showStatus;
document.documentElement.lang = isChinese ? "zh-CN" : "en";
open();
poll();
