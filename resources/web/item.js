// An item's fields, as the operator has laid them out.

import { make, markdown } from "./dom.js";
import { showMedia } from "./media.js";

const BLOCK = 4000; // characters; a browser takes seconds to break one very long word into lines

export class ItemView {
  constructor(content) {
    this.content = content;
    this.parts = new Map(content.map((part) => [part.name, show(part, content.length > 1)]));
    this.element = make("div", { class: "item" });
    let row;
    for (const part of content) {
      if (!row || !part.beside) row = this.element.appendChild(make("div", { class: "item-row" }));
      row.append(this.parts.get(part.name));
      if (["image", "video"].includes(part.type) && part.size !== "small") row.classList.add("grows");
    }
    this.element.classList.toggle("picture-only", content.length === 1 && content[0].type === "image");
  }

  takeOver(name) {
    const part = this.parts.get(name) ?? this.element;
    part.querySelector(":scope > .shown")?.remove();
    this.element.classList.remove("picture-only");
    return part.appendChild(make("div", { class: "taken" }));
  }
}

function show(part, named) {
  const body = part.url ? showMedia(part) : (TEXTS[part.type] ?? plain)(part);
  const title = part.title ?? part.name;
  const name = named ? [make("h2", { class: part.compared ? "compared" : "name" }, title)] : [];
  const classes = `part part-${part.type} ${part.size}${part.compared ? " boxed" : ""}`;
  return make("div", { class: classes }, ...name, make("div", { class: "shown" }, body));
}

function plain({ text }) {
  const element = make("div", { class: "text", dir: "auto" });
  if (text.length <= BLOCK) element.append(text);
  else for (const block of blocks(text)) element.append(make("div", { class: "block" }, block));
  return element;
}

function* blocks(text) {
  for (let start = 0, end; start < text.length; start = end) {
    const block = text.slice(start, start + BLOCK);
    const cut = block.lastIndexOf("\n") + 1 || block.lastIndexOf(" ") + 1 || block.replace(/[\ud800-\udbff]$/, "").length;
    end = start + (block.length < BLOCK ? block.length : cut);
    yield text.slice(start, end);
  }
}

/** From a JSON list of messages, or from lines that begin with "Name:". */
function turns(text) {
  try {
    return JSON.parse(text).map((turn) => {
      const said = turn.content ?? turn.text ?? turn.value ?? turn;
      return [String(turn.role ?? turn.from ?? turn.speaker ?? ""), typeof said === "string" ? said : JSON.stringify(said)];
    });
  } catch {
    return text.split(/\n+(?=\p{L}[\p{L}\d ]{0,19}: )/u).map((turn) => {
      const [, speaker, said] = /^(?:(\p{L}[\p{L}\d ]{0,19}): )?(.*)$/su.exec(turn);
      return [speaker ?? "", said];
    });
  }
}

function chat({ text }) {
  const all = turns(text);
  const [first] = all.find(([speaker]) => speaker !== "system") ?? [];
  const bubble = ([speaker, said]) =>
    make("div", { class: speaker === first ? "turn" : "turn other" }, make("p", { class: "name" }, speaker), plain({ text: said }));
  return make("div", { class: "chat" }, ...all.map(bubble));
}

const TEXTS = { chat, markdown: (part) => (part.html ? markdown(part.html) : plain(part)) };
