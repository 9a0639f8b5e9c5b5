// Options that are all in view, each with its key. Choosing one changes no size, so nothing moves under a finger.

import { make, percent, randomId } from "./dom.js";

const textContext = document.createElement("canvas").getContext("2d");

/** The width in pixels of the widest word of `texts`, in the page's font. */
function measureWidestWord(texts) {
  const { fontSize, fontFamily } = getComputedStyle(document.body);
  textContext.font = `${fontSize} ${fontFamily}`;
  return Math.ceil(Math.max(0, ...texts.flatMap((text) => text.split(" ")).map((word) => textContext.measureText(word).width)));
}

/** Returns the group, and its inputs. `pressed` is told of a click or tap, which may come without a change. */
export function choices({ title, type, options, review, pressed }) {
  const name = randomId();
  const inputs = options.map((option) => make("input", { type, name, "aria-keyshortcuts": option.key }));
  const rows = options.map((option, k) => {
    const shown = option.title ?? option.name;
    const text = make("span", { class: "choice-text", dir: "auto" }, shown);
    if (option.definition) text.append(make("small", {}, option.definition));
    const row = make("label", { class: "choice" }, inputs[k], text);
    row.title = [option.definition, option.example && `For example: ${option.example}`].filter(Boolean).join("\n");
    const share = review?.confidences[option.place];
    if (share >= 0.005) {
      row.append(make("span", { class: "muted" }, percent(share)));
      row.style.setProperty("--share", `${100 * share}%`);
    }
    const keyHint = option.keyHint ?? option.key;
    if (keyHint && keyHint !== shown) row.append(make("kbd", { "aria-hidden": true }, keyHint.toUpperCase()));
    row.onclick = (event) => {
      if (!pressed || !event.detail) return; // the arrow keys click too
      if (event.target !== inputs[k]) event.preventDefault();
      pressed(k);
    };
    return row;
  });
  const role = type === "radio" ? "radiogroup" : "group";
  const group = make("div", { class: "choices", role, "aria-label": title }, ...rows);
  group.classList.toggle("many", options.length > 8);
  const longest = Math.max(...options.map((o) => (o.definition ? 18 : 0)), ...options.map((o) => (o.title ?? o.name).length));
  group.style.setProperty("--width", `${Math.min(longest, 24) * 0.5 + (review ? 7 : 4.5)}rem`);
  // Beside its text, a row holds padding, the input, the key and, in review, a percentage.
  const wordWidth = measureWidestWord(options.map((option) => option.title ?? option.name));
  group.style.setProperty("--min-width", `calc(${wordWidth}px + ${review ? 8.25 : 4.75}rem)`);
  return [group, inputs];
}
