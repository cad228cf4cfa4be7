// Searching the text and the terms, changing terms, and starting a type.

import { button, coloured, element, excerpt, fill, hint, marked, row, typeButtons } from "./parts.js";
import { request } from "./server.js";
import { say, typeName } from "./words.js";

export function listsView(main) {
  const input = element("input", { type: "search", placeholder: say("search"), ariaLabel: say("search"), oninput: search });
  const results = element("div.results", {});

  async function change(path, body) {
    await request(`terms/${path}`, body);
    await search();
  }

  const add = (terms, type) => change(`add/${encodeURIComponent(type)}`, terms);

  function termRow({ term, type, keep, canonical, source }) {
    const state = { no: "rejected", "?": "skipped" }[keep] ?? (type === "O" && "blocked");
    const tag = state ? element("span.tag", {}, say(state)) : coloured(element("span.tag", {}, typeName(type)), type);
    const name = element("span.term", {}, term, canonical && canonical !== term && element("span.hint", {}, ` → ${canonical}`));
    const action = button(say(source ? "remove" : "takeBack"), () => change(source ? "remove" : "forget", term));
    return element("li", {}, name, tag, element("span.hint.source", {}, source || say("yourAnswer")), action);
  }

  async function search() {
    const query = input.value.trim();
    const { terms, count, mentions } = await request(`search?q=${encodeURIComponent(query)}`);
    if (query !== input.value.trim()) return; // A later search is under way.
    const list = terms.length ? element("ul", {}, terms.map(termRow)) : hint(say(query ? "noTerms" : "noAnswers"));
    const sentences = mentions.map(excerpt).map((mention) => marked(mention.text, [mention]));
    fill(
      results,
      query && row(element("span.hint", {}, say("addAs", query)), typeButtons((type) => add([query], type), null, false)),
      element("h2", {}, say(query ? "terms" : "latest")),
      list,
      query && element("h2", {}, say("inText", count)),
      element("div.mentions", {}, sentences),
    );
  }

  function newType() {
    const name = element("input", { placeholder: say("typeName"), ariaLabel: say("typeName"), required: true });
    const examples = element("textarea", { placeholder: say("typeExamples"), ariaLabel: say("typeExamples"), required: true, rows: 4 });
    const outcome = element("span.hint", { role: "status" });
    async function onsubmit(event) {
      event.preventDefault();
      await add(examples.value.split(/[\n、，；]/).filter((term) => term.trim()), name.value.trim());
      event.target.reset();
      fill(outcome, say("added"));
    }
    const form = element("form", { onsubmit }, name, examples, row(element("button.yes", {}, say("add")), outcome));
    return element("section", {}, element("details", {}, element("summary", {}, say("newType")), form));
  }

  return {
    open() {
      fill(main, newType(), element("section", {}, input, results));
      input.focus();
      return search();
    },
  };
}
