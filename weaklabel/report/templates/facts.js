"use strict";
const { attributes, colours, nodes, facts } = JSON.parse(document.getElementById("data").textContent);
const NAMES_LISTED = 300;
const NEIGHBOURS_DRAWN = 10; // On each side of the graph.
const [search, typeList, nameList, result] = ["search", "types", "names", "result"].map((id) => document.getElementById(id));
const fold = (text) => text.normalize("NFKC").toLowerCase();
const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
let chosenType = null;
let chosen = null;

nodes.forEach((node, number) => {
  Object.assign(node, { number, facts: [], keys: [node.name, ...node.spellings].map(fold) });
});
for (const fact of facts) {
  [fact.head, fact.tail] = [nodes[fact.head], nodes[fact.tail]];
  fact.head.facts.push(fact);
  fact.tail.facts.push(fact);
}
const ranked = [...nodes].sort((a, b) => b.facts.length - a.facts.length);

// Strings among the children become text nodes, so nothing from a document is ever read as markup.
function fill(element, properties, children) {
  for (const [name, value] of Object.entries(properties)) {
    if (name === "click") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat()) element.append(child);
  return element;
}
const html = (tag, properties, ...children) => fill(document.createElement(tag), properties, children);
const svg = (tag, properties, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), properties, children);
const dot = (type) => html("i", { class: "dot", style: `background:${colours[type]}` });
const opener = (node) => (event) => {
  event.preventDefault();
  location.hash = node.number; // The browser's Back button then returns to the name before.
};

function matchingNames() {
  const query = fold(search.value.trim());
  const found = ranked.filter((n) => (!chosenType || n.type === chosenType) && n.keys.some((key) => key.includes(query)));
  return found.sort((a, b) => b.keys.includes(query) - a.keys.includes(query));
}

function showFinder() {
  const toggle = (type) => () => {
    chosenType = type === chosenType ? null : type;
    showFinder();
  };
  typeList.replaceChildren(...Object.keys(colours).map((type) =>
    html("button", { click: toggle(type), "aria-pressed": type === chosenType }, dot(type), type)));
  const found = matchingNames();
  nameList.replaceChildren(...found.slice(0, NAMES_LISTED).map((node) =>
    html("button", { click: opener(node), "aria-pressed": node === chosen },
      dot(node.type), node.name, html("small", {}, counted(node.facts.length, "fact")))));
  if (!found.length) nameList.append(html("p", {}, "No name matches."));
  if (found.length > NAMES_LISTED) nameList.append(html("p", {}, `Type to search ${counted(found.length, "name")}.`));
}

// Heads of the node's facts stand on its left and tails on its right, so every edge reads from left to right.
function graph(node, width) {
  const sides = [node.facts.filter((f) => f.tail === node), node.facts.filter((f) => f.head === node)];
  const [left, right] = sides.map((side) => side.slice(0, NEIGHBOURS_DRAWN));
  const height = Math.max(left.length, right.length, 2) * 25 + 24;
  const room = Math.min(170, width * 0.3);
  const middle = width * (!left.length ? 0.2 : !right.length ? 0.8 : 0.5);
  const picture = svg("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Facts of ${node.name}` });
  const draw = (item, x, y, radius, label) => svg("g", { click: opener(item) },
    svg("title", {}, item.name), svg("circle", { cx: x, cy: y, r: radius, fill: colours[item.type] }),
    svg("text", label, shortened(item.name, room - 14)));
  for (const [side, x, direction] of [[left, room, -1], [right, width - room, 1]]) {
    side.forEach((fact, row) => {
      const y = height / 2 + (row - (side.length - 1) / 2) * 25;
      const other = direction < 0 ? fact.head : fact.tail;
      const bend = (x + middle) / 2;
      picture.prepend(svg("path", {
        d: `M${x} ${y}C${bend} ${y} ${bend} ${height / 2} ${middle} ${height / 2}`,
        fill: "none", stroke: colours[other.type], opacity: 0.45, "stroke-width": 1 + Math.min(Math.log2(fact.documents), 5),
      }, svg("title", {}, `${fact.head.name} ${fact.relation} ${fact.tail.name}`)));
      picture.append(draw(other, x, y, 5, { x: x + direction * 10, y: y + 4, "text-anchor": direction < 0 ? "end" : "start" }));
    });
  }
  picture.append(draw(node, middle, height / 2, 10, { x: middle, y: height / 2 - 16, "text-anchor": "middle", "font-weight": 600 }));
  const drawn = left.length + right.length;
  return [picture, ...(drawn < node.facts.length ? [html("p", {}, `The graph shows ${drawn} of them. All are listed below.`)] : [])];
}

function shortened(name, pixels) {
  let used = 0;
  const kept = [...name].filter((character) => (used += character > "\u2e80" ? 13 : 7) <= pixels).join("");
  return kept === name ? name : `${[...kept].slice(0, -1).join("")}…`;
}

function quotation(example) {
  const piece = ([text, type]) => (type ? html("mark", { style: `background:${colours[type]}40`, title: type }, text) : text);
  const sentences = example.sentences.flatMap((pieces, number) => [...(number ? [" … "] : []), ...pieces.map(piece)]);
  const values = example.values.flatMap((value, number) => (value ? [`${attributes[number]} ${value}`] : []));
  return html("blockquote", {}, sentences, html("small", {}, [example.source, `found by ${example.foundBy}`, ...values].join(" · ")));
}

function factRow(fact, node, isOpen) {
  const other = fact.head === node ? fact.tail : fact.head;
  const more = fact.evidence - fact.examples.length;
  const row = html("details", {},
    html("summary", {},
      html("button", { click: opener(other) }, dot(other.type), other.name),
      html("span", { class: "values" }, fact.examples[0].values.filter(Boolean).join(" · ")),
      html("small", {}, counted(fact.documents, "document"))),
    fact.examples.map(quotation),
    more ? html("p", {}, `The workbook and the JSONL hold ${counted(more, "more piece")} of evidence.`) : []);
  row.open = isOpen;
  return row;
}

function showNode() {
  chosen = nodes[Number(location.hash.slice(1) || NaN)] || ranked[0];
  showFinder();
  if (!chosen) return result.replaceChildren(html("article", {}, html("p", {}, "No fact was found.")));
  const groups = new Map();
  for (const fact of chosen.facts) {
    const title = fact.head === chosen ? `${chosen.name} ${fact.relation} …` : `… ${fact.relation} ${chosen.name}`;
    if (!groups.has(title)) groups.set(title, []);
    groups.get(title).push(fact);
  }
  const spellings = chosen.spellings.length ? ` · also written ${chosen.spellings.join(", ")}` : "";
  result.replaceChildren(
    html("article", {}, html("h2", {}, chosen.name),
      html("p", {}, dot(chosen.type), `${chosen.type} · ${counted(chosen.facts.length, "fact")}${spellings}`),
      graph(chosen, Math.min(result.clientWidth - 38, 760))),
    ...[...groups].map(([title, group]) =>
      html("article", {}, html("h3", {}, title), group.map((fact, number) => factRow(fact, chosen, number === 0)))));
}

search.addEventListener("input", showFinder);
search.addEventListener("keydown", (event) => {
  const [first] = event.key === "Enter" && !event.isComposing ? matchingNames() : [];
  if (first) opener(first)(event);
});
addEventListener("hashchange", () => {
  showNode();
  if (result.getBoundingClientRect().top < 0) result.scrollIntoView();
});
showNode();
