// Counts, coverage, scores, and the two long jobs.

import { button, coloured, element, fill, hint, row } from "./parts.js";
import { request, shared, token } from "./server.js";
import { has, percent, say, typeName } from "./words.js";

const MEASURES = ["precision", "recall", "f1"];
const TABLE = `api/table?token=${encodeURIComponent(token)}`;

export function progressView(main) {
  const [figures, jobs] = [element("div", {}), element("section.jobs", {})];
  const drawn = new Map();
  let wantsTable = false;

  /** Redrawing only after a change keeps a button under the pointer, and in focus. */
  function changed(key, values) {
    const before = drawn.get(key);
    return drawn.set(key, JSON.stringify(values)).get(key) !== before;
  }

  const section = (title, ...children) => element("section", {}, element("h2", {}, say(title)), ...children);

  function counts() {
    const tile = (name) => element("div", {}, element("b", {}, shared.status.counts[name]), say(name));
    const tiles = element("div.tiles", {}, ["accepted", "rejected", "skipped", "train", "test"].map(tile));
    return section("answers", tiles, hint(say("savedIn", shared.status.file)));
  }

  function coverage() {
    const bars = shared.status.coverage.flatMap(([name, value]) => [
      element("span", {}, name === "all" ? say("all") : typeName(name)),
      coloured(element("progress", { value }), name),
      element("span", {}, percent(value)),
    ]);
    return section("coverage", element("div.bars", {}, bars), hint(say(bars.length ? "coverageHint" : "noCoverage")));
  }

  function scoreTable(scores) {
    const models = ["matching", "quick", "trained"].filter((name) => scores[name]);
    if (!models.length) return section("scores", hint(say("noScores")));
    const cell = ([value, low, high]) => element("td", {}, percent(value), element("small", {}, `${percent(low)} – ${percent(high)}`));
    const header = element("tr", {}, element("td", {}), MEASURES.map((name) => element("th", {}, say(name))));
    const rows = models.map((name) => element("tr", {}, element("th", {}, say(name)), MEASURES.map((m) => cell(scores[name][m]))));
    return section("scores", element("table", {}, header, rows), hint(say("scoresHint")));
  }

  async function control(name, action) {
    await request(`jobs/${name}/${action}`, {});
    if (name === "table") wantsTable = action === "start";
    drawJobs();
  }

  /** A running job's last log line, such as "Fine-tuning: 40%, 0:30 left". */
  function stage(message) {
    const [, word, amount, unit] = message.match(/^([\w-]+)[^:]*: ([\d,]+)(%?)/) ?? [];
    if (!has(word)) return [element("progress", {}), say("running")];
    return [element("progress", unit ? { value: amount / 100 } : {}), `${say(word)} ${amount}${unit}`];
  }

  function job(name, isReady) {
    const { state, message } = shared.status.jobs[name];
    const start = button(say(`start_${name}`), () => control(name, "start"), { disabled: !isReady || state === "running" });
    const cancel = state === "running" && button(say("cancel"), () => control(name, "cancel"), { look: "no" });
    const link = name === "table" && state === "done" && element("a", { href: TABLE, download: "" }, say("again"));
    const outcome = { idle: () => !isReady && say("needsModel"), running: () => stage(message), failed: () => say("failed", message) };
    if (link && wantsTable) {
      wantsTable = false;
      link.click();
    }
    return row(start, cancel, element(`span.hint.${state}`, { role: "status" }, (outcome[state] ?? (() => say(state)))()), link);
  }

  function drawJobs() {
    const { jobs: states, has_model: hasModel } = shared.status;
    if (!changed("jobs", [states, hasModel, wantsTable])) return;
    fill(jobs, element("h2", {}, say("results")), job("train", true), job("table", hasModel), hint(say("resultsHint")));
  }

  async function tick() {
    drawJobs();
    if (!changed("figures", [shared.status.counts, shared.status.refits])) return;
    const { scores } = await request("scores");
    fill(figures, counts(), coverage(), scoreTable(scores));
  }

  return {
    open() {
      drawn.clear();
      fill(main, figures, jobs);
      return tick();
    },
    tick,
  };
}
