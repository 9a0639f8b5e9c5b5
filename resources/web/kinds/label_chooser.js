// Choosing the label of a span or a box.

import { button, make } from "../dom.js";

const MOST_BUTTONS = 24;

export function swatch(colour) {
  const element = make("span", { class: "swatch" });
  element.style.background = colour;
  return element;
}

/** Buttons or, for many labels, a list. Its `show(name)` marks a label as the chosen one. */
export function labelChooser({ labels, title }, choose) {
  const about = { class: "label-chooser", "aria-label": `Label for ${title}`, tabindex: "0" };
  if (labels.length > MOST_BUTTONS) {
    const select = make("select", about, ...labels.map(({ name }) => make("option", { value: name }, name)));
    return Object.assign(select, { onchange: () => choose(select.value), show: (name) => (select.value = name) });
  }
  const choices = labels.map(({ name, key, definition, colour }) => {
    const choice = button(swatch(colour), () => choose(name), { role: "radio", value: name, title: definition, tabindex: "-1" });
    choice.append(name, key ? make("kbd", {}, key) : "");
    return choice;
  });
  const show = (name) => choices.forEach((choice) => choice.setAttribute("aria-checked", choice.value === name));
  return Object.assign(make("div", { role: "radiogroup", ...about }, ...choices), { show });
}
