// One name at a time.

import { button, coloured, element, excerpt, fill, hint, marked, moved, notice, row, selectedSpan, typeButtons, typeOfKey } from "./parts.js";
import { oneAtATime, request, shared } from "./server.js";
import { say, typeName } from "./words.js";

export function namesView(main) {
  let question = null;
  let examples = [];
  let correction = null; // The user's own boundaries: an index into `examples`, a start and an end.
  let last = "";
  let nodes = [];

  const term = () => (correction ? [...examples[correction.index].text].slice(correction.start, correction.end).join("") : question.term);

  const load = oneAtATime(async (path, body, note = "") => {
    ({ question } = await request(path, body));
    [examples, correction, last] = [question?.examples.map(excerpt) ?? [], null, note];
    draw();
  });

  function answer(verdict, more = {}) {
    const what = { accept: "accepted", reject: "rejected", skip: "skipped" }[verdict];
    const note = `${say(what)} · ${verdict === "accept" ? term() : question.term}`;
    return load("answer", { question, verdict, term: term(), ...more }, note);
  }

  const accept = (type = question.type) => answer("accept", { type });
  const undo = () => shared.status.can_undo && load("undo", {});

  function correct(span) {
    correction = span;
    draw();
  }

  function askAlias() {
    const choices = element("div.choices", {});
    const input = element("input", { type: "search", placeholder: say("aliasOf"), ariaLabel: say("aliasOf") });
    let searched;
    async function suggest() {
      const query = input.value.trim();
      const { terms } = query ? await request(`search?q=${encodeURIComponent(query)}`) : { terms: [] };
      if (query !== input.value.trim()) return;
      const known = terms.filter((one) => one.keep !== "no" && one.keep !== "?" && one.type !== "O").slice(0, 6);
      const choose = (one) => answer("accept", { type: one.type, alias_of: one.canonical || one.term });
      const buttons = known.map((one) => coloured(button(one.term, () => choose(one), { look: "type" }), one.type));
      fill(choices, buttons, query && !known.length && hint(say("noTerms")));
    }
    input.oninput = () => (searched = suggest());
    input.onkeydown = async (event) => {
      if (event.isComposing) return;
      if (event.key === "Escape") draw();
      if (event.key === "Enter") {
        await searched;
        choices.querySelector("button")?.click();
      }
    };
    fill(main.querySelector(".alias"), input, choices);
    input.focus();
  }

  function draw() {
    const undoButton = button(say("undo"), undo, { key: "U", disabled: !shared.status.can_undo });
    if (!question) {
      const { busy, error } = shared.status;
      return fill(main, element("section", {}, notice(say(error ? "stopped" : busy ? "waiting" : "noQuestion"), busy && !error), row(undoButton)));
    }
    nodes = examples.map((example, index) => {
      const { start, end } = correction?.index === index ? correction : example;
      return marked(example.text, [{ start, end, label: question.type }]);
    });
    const isCorrected = term() !== question.term;
    const heading = row(
      element("h1", {}, term()),
      coloured(element("span.tag", {}, typeName(question.type)), question.type),
      element("span.hint", {}, isCorrected ? say("corrected", question.term) : say("times", question.count)),
    );
    const verdicts = row(
      button(say("accept", typeName(question.type)), () => accept(), { key: "A", look: "yes" }),
      button(say("reject"), () => answer("reject"), { key: "X", look: "no" }),
      button(say("skip"), () => answer("skip"), { key: "S" }),
      button(say("alias"), askAlias, { key: "L" }),
      undoButton,
    );
    const types = row(element("span.hint", {}, say("acceptAs")), typeButtons(accept, question.type));
    // The buttons are above the sentences, so that they stay in one place from question to question.
    fill(
      main,
      element("section.question", {}, hint(say(question.reason)), heading, verdicts, types, element("div.alias", {})),
      element("section.examples", {}, nodes, hint(say("boundaryHint"))),
      element("p.hint.last", { role: "status" }, last),
    );
  }

  return {
    open: () => load("question"),
    tick: () => question || load("question", undefined, last),
    select() {
      if (!question) return;
      nodes.forEach((node, index) => {
        const span = selectedSpan(node);
        if (span) correct({ index, ...span });
      });
    },
    action(key, event) {
      if (key === "u" || key === "backspace") return undo;
      if (!question) return null;
      if (typeOfKey(key)) return () => accept(typeOfKey(key));
      const move = () => {
        const span = correction ?? { index: 0, start: examples[0].start, end: examples[0].end };
        correct(moved(examples[span.index].text, span, event));
      };
      const [yes, skip] = [() => accept(), () => answer("skip")];
      return { a: yes, enter: yes, x: () => answer("reject"), s: skip, " ": skip, l: askAlias, escape: () => correct(null), arrowleft: move, arrowright: move }[key];
    },
  };
}
