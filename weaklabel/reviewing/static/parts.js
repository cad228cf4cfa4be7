// The elements that the views share. Users' text only ever becomes a text node or an attribute's value.

import { shared } from "./server.js";
import { typeName } from "./words.js";

/** `tag` may carry classes, as in "p.hint". Children that are null or false are left out. */
export function element(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const node = Object.assign(document.createElement(name), properties);
  node.classList.add(...classes);
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter((child) => child || child === 0));
  return node;
}

export const hint = (text) => element("p.hint", {}, text);
export const notice = (text, isWaiting) => element(isWaiting ? "p.notice.waiting" : "p.notice", {}, text);
export const row = (...children) => element("div.row", {}, ...children);

export function button(label, onclick, { key, look, ...properties } = {}) {
  const tag = look ? `button.${look}` : "button";
  return element(tag, { type: "button", onclick, ...properties }, label, key && element("kbd", {}, key));
}

export function coloured(node, type) {
  node.style.setProperty("--type", shared.status.types.find(({ name }) => name === type)?.colour ?? "#8592a6");
  return node;
}

export const typeOfKey = (key) => /^[1-9]$/.test(key) && shared.status.types[key - 1]?.name;

export function typeButtons(choose, chosen, hasKeys = true) {
  return shared.status.types.map(({ name }, index) => {
    const options = { look: "type", key: hasKeys && index < 9 && index + 1, ariaPressed: String(name === chosen) };
    return coloured(button(typeName(name), () => choose(name), options), name);
  });
}

/** A sentence with its spans marked. Offsets count code points, as Python's do, and not UTF-16 units. */
export function marked(text, spans, decorate = () => {}) {
  const characters = [...text];
  const node = element("p.sentence", {});
  let position = 0;
  for (const span of spans) {
    const mark = coloured(element("mark", {}, characters.slice(span.start, span.end).join("")), span.label);
    decorate(mark, span);
    node.append(characters.slice(position, span.start).join(""), mark);
    position = span.end;
  }
  node.append(characters.slice(position).join(""));
  return node;
}

/** A mention with only the text around it. */
export function excerpt({ text, start, end }) {
  const characters = [...text];
  const reach = /\p{sc=Han}/u.test(text) ? 36 : 100;
  const words = tokens(text);
  const first = words.find((word) => word.start >= start - reach)?.start ?? 0;
  const last = words.findLast((word) => word.end <= end + reach)?.end ?? characters.length;
  const [from, to] = [Math.min(first, start), Math.max(last, end)];
  const before = from > words[0]?.start ? "… " : "";
  const shown = before + characters.slice(from, to).join("") + (to < words.at(-1)?.end ? " …" : "");
  return { text: shown, start: start - from + before.length, end: end - from + before.length };
}

const UNSPACED = "\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Hangul}\\p{sc=Thai}";
const TOKEN = new RegExp(`(?:(?![${UNSPACED}])[\\p{L}\\p{M}\\p{Nd}])+|\\S\\p{M}*`, "gu");

/** The words of spaced scripts, and all other visible characters. A name never starts or ends inside one. */
function tokens(text) {
  let [units, points] = [0, 0];
  return [...text.matchAll(TOKEN)].map((match) => {
    const start = points + [...text.slice(units, match.index)].length;
    [units, points] = [match.index + match[0].length, start + [...match[0]].length];
    return { start, end: points };
  });
}

/** The whole tokens that are selected in a `marked` sentence, or null. The selection may run past its end. */
export function selectedSpan(node) {
  const selection = getSelection();
  if (selection.isCollapsed || !node.contains(selection.anchorNode)) return null;
  const chosen = selection.getRangeAt(0);
  const offset = (container, at) => {
    const before = new Range();
    before.setStart(node, 0);
    before.setEnd(container, at);
    return [...before.toString()].length;
  };
  const [start, end] = [offset(chosen.startContainer, chosen.startOffset), offset(chosen.endContainer, chosen.endOffset)];
  const touched = tokens(node.textContent).filter((token) => token.start < end && start < token.end);
  selection.removeAllRanges();
  return touched.length ? { start: touched[0].start, end: touched.at(-1).end } : null;
}

/** A span after an arrow key, which moves its end by one token, or with Shift its start. */
export function moved(text, span, event) {
  const edge = event.shiftKey ? "start" : "end";
  const places = tokens(text).map((token) => token[edge]);
  const place = event.key === "ArrowRight" ? places.find((at) => at > span[edge]) : places.findLast((at) => at < span[edge]);
  const result = { ...span, [edge]: place ?? span[edge] };
  return result.start < result.end ? result : span;
}
