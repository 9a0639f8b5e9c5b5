// Building the page. Users' text goes in as text; only Markdown, which the server makes safe, goes in as HTML.

export const $ = (id) => document.getElementById(id);

export function make(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export const button = (text, onclick, attributes = {}) =>
  Object.assign(make("button", { type: "button", ...attributes }, text), { onclick });

export function markdown(html) {
  const element = Object.assign(make("div", { class: "markdown", dir: "auto" }), { innerHTML: html });
  for (const link of element.querySelectorAll("a")) link.target = "_blank";
  return element;
}

/** Sets an element's text, and hides it while there is none. */
export function say(element, text) {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const percent = (share) => (share > 0.99 && share < 1 ? ">99%" : `${Math.round(100 * share)}%`);

/** Text as it is searched: without case or accents. */
export const folded = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();

export const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

export const isTextBox = (element) =>
  element.isContentEditable || Boolean(element.matches?.("textarea, select, input:not([type=radio], [type=checkbox])"));

// By the key's place too: on a French keyboard, digits need Shift.
export const digitOf = (event) => (/^\d$/.test(event.key) ? event.key : /^Digit(\d)$/.exec(event.code)?.[1]);

// And on a Russian or Greek keyboard, no key is a Latin letter.
const letterOf = (event) =>
  /^[ -~]$/.test(event.key) ? event.key.toLowerCase() : /^Key(\w)$/.exec(event.code)?.[1].toLowerCase();

/** The label whose key was pressed. */
export function labelFor(event, labels) {
  if (event.altKey || event.ctrlKey || event.metaKey) return undefined;
  const keys = [event.key.toLowerCase(), digitOf(event), letterOf(event)].filter(Boolean);
  return keys.map((key) => labels.find((label) => label.key === key)).find(Boolean);
}

// On a Mac, Option with a letter types another letter.
const isMac = /Mac|iPhone|iPad/.test(navigator.platform);
export const MODIFIER = isMac ? "Control" : "Alt";

/** The character that was pressed together with `MODIFIER`. */
export function shortcutOf(event) {
  const held = isMac ? event.ctrlKey && !event.altKey : event.altKey && !event.ctrlKey;
  return held && !event.metaKey ? letterOf(event) : undefined;
}

// Enter activates a focused button instead of saving the answer, so only the keyboard may leave the focus on one.
const ACTIVATED_BY_ENTER = "button, a, summary, [role=button]";
addEventListener("pointerdown", () => document.activeElement?.matches(ACTIVATED_BY_ENTER) && document.activeElement.blur(), true);
addEventListener("mousedown", (event) => event.target.closest?.(ACTIVATED_BY_ENTER) && event.preventDefault(), true);

// When a dialog closes, Chrome returns the focus to a text box without its caret, and then ignores typing.
addEventListener("close", () => {
  const { activeElement } = document;
  if (!activeElement || !isTextBox(activeElement)) return;
  activeElement.blur();
  activeElement.focus({ preventScroll: true });
}, true);
