// The guidelines, with each question's and each label's, in a panel that can be searched.

import { button, folded, make, markdown, say } from "./dom.js";

const isExplained = (label) => label.definition || label.example;

export const hasGuidelines = ({ guidelines, questions }) =>
  Boolean(guidelines) || questions.some((question) => question.guidelines || question.labels.some(isExplained));

function describe({ name, definition, example }) {
  const shown = example ? [make("small", {}, `For example: ${example}`)] : [];
  return make("p", { class: "definition", dir: "auto" }, make("b", {}, name), definition && ": ", definition, ...shown);
}

function sections({ guidelines, questions }) {
  const blocks = [...markdown(guidelines).children];
  for (const { title, guidelines: own, labels } of questions) {
    const said = [...markdown(own).children, ...labels.filter(isExplained).map(describe)];
    if (said.length) blocks.push(make("h2", {}, title), ...said);
  }
  return blocks;
}

/** Shows the paragraphs and list items that hold every word, each under its heading. Returns whether there is one. */
function narrow(blocks, query) {
  const words = folded(query).split(/\s+/);
  const holds = (element) => words.every((word) => folded(element.textContent).includes(word));
  let heading = null;
  for (const block of blocks) {
    if (/^H\d$/.test(block.tagName)) heading = block;
    const whole = heading && holds(heading);
    for (const item of block.querySelectorAll(":scope > li")) item.hidden = !whole && !holds(item);
    block.hidden = !whole && !holds(block);
    if (heading && !block.hidden) heading.hidden = false;
  }
  return blocks.some((block) => !block.hidden);
}

/** Resolves when the panel is closed. */
export function showGuidelines(setup, notice = "") {
  const blocks = sections(setup);
  const search = make("input", { type: "search", placeholder: "Search", "aria-label": "Search the guidelines" });
  const nothing = make("p", { class: "muted", role: "status", hidden: "" });
  search.oninput = () => say(nothing, narrow(blocks, search.value.trim()) ? "" : "Nothing in the guidelines matches.");
  const top = notice ? [make("p", { class: "notice" }, notice)] : [];
  return showSheet("Guidelines", [...top, nothing, make("div", { class: "markdown" }, ...blocks)], search);
}

/** A panel over the page, the whole screen on a phone. Resolves when it is closed. */
export function showSheet(title, children, ...tools) {
  const close = button("Close", () => dialog.close(), { class: "primary", autofocus: "" });
  const dialog = make(
    "dialog",
    { class: "sheet", "aria-label": title },
    make("header", {}, make("h1", {}, title), ...tools, close),
    make("div", { class: "sheet-body", tabindex: 0 }, ...children),
  );
  document.body.appendChild(dialog).showModal();
  if (tools.length && !matchMedia("(pointer: coarse)").matches) tools[0].focus();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.remove())));
}
