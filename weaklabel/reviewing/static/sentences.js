// Correcting all the entities of one sentence.

import { button, element, fill, hint, marked, moved, notice, row, selectedSpan, typeButtons, typeOfKey } from "./parts.js";
import { oneAtATime, request, shared } from "./server.js";
import { say, typeName } from "./words.js";

export function sentencesView(main) {
  let use = "test";
  let sentence = null;
  let chosen = null; // The entity that keys act on.
  let type = null; // That of the next selection.
  let node = null;

  const load = oneAtATime(async (action, body, wanted = use) => {
    ({ sentence } = await request(`sentences/${wanted}/${action}`, body));
    [use, chosen] = [wanted, null];
    draw();
  });
  const previous = () => shared.status.counts[use] && load("last");

  /** Puts an entity in place of `old` and of those that it overlaps. */
  function put(entity, old) {
    const others = sentence.entities.filter((e) => e !== old && (!entity || e.end <= entity.start || entity.end <= e.start));
    sentence.entities = [...others, ...(entity ? [entity] : [])].sort((a, b) => a.start - b.start);
    choose(entity);
  }

  function choose(entity) {
    chosen = entity;
    draw();
  }

  function setType(name) {
    type = name;
    if (chosen) chosen.label = name;
    draw();
  }

  function step(by) {
    const { entities } = sentence;
    const at = chosen ? entities.indexOf(chosen) + by : Math.min(by, 0);
    choose(entities.at(at % entities.length) ?? null);
  }

  function draw() {
    type ??= shared.status.types[0]?.name;
    const tabs = ["test", "train"].map((name) =>
      button(`${say(name)} · ${shared.status.counts[name]}`, () => load("next", undefined, name), { ariaPressed: String(name === use) }),
    );
    const back = button(say("previous"), previous, { key: "U", disabled: !shared.status.counts[use] });
    if (!sentence) {
      const isWaiting = shared.status.busy && !shared.status.error && use === "train";
      return fill(main, element("section", {}, row(tabs), notice(say(isWaiting ? "waiting" : "noSentence"), isWaiting), row(back)));
    }
    node = marked(sentence.text, sentence.entities, (mark, entity) => {
      mark.dataset.type = typeName(entity.label);
      mark.classList.toggle("chosen", entity === chosen);
      mark.onclick = () => choose(entity);
    });
    const actions = row(
      button(say("save"), () => load("save", sentence), { key: "A", look: "yes" }),
      button(say("remove"), () => put(null, chosen), { key: "X", look: "no", disabled: !chosen }),
      button(say("skip"), () => load("skip", sentence), { key: "S" }),
      back,
    );
    fill(
      main,
      element("section", {}, row(tabs), hint(say(`${use}Hint`)), actions, row(typeButtons(setType, chosen?.label ?? type))),
      element("section.editor", {}, node, hint(say("editHint"))),
    );
  }

  return {
    open: () => (sentence ? draw() : load("next")),
    tick: () => sentence || load("next"),
    select() {
      const span = sentence && type && selectedSpan(node);
      if (span) put({ ...span, label: type, text: "" });
    },
    action(key, event) {
      if (key === "u") return previous;
      if (!sentence) return null;
      if (typeOfKey(key)) return () => setType(typeOfKey(key));
      const [save, skip, remove] = [() => load("save", sentence), () => load("skip", sentence), () => put(null, chosen)];
      const move = () => chosen && put(moved(sentence.text, chosen, event), chosen);
      const editing = { x: remove, delete: remove, backspace: remove, arrowleft: move, arrowright: move, escape: () => choose(null) };
      return { a: save, enter: save, s: skip, " ": skip, arrowup: () => step(-1), arrowdown: () => step(1), ...editing }[key];
    },
  };
}
