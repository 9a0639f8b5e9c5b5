import { make } from "../dom.js";

export function createField({ title, changed }) {
  const element = make("input", { "aria-label": title, placeholder: "#rrggbb" });
  element.oninput = changed;
  return { element, get: () => element.value || null, set: (value) => (element.value = value ?? "") };
}
