// One label: buttons while they fit, and otherwise a list that narrows as the worker types.

import { choices } from "../choices.js";
import { digitOf, folded, labelFor, make, randomId, say } from "../dom.js";

const MOST_BUTTONS = 24;
const MOST_MATCHES = 50;

export function createField(context) {
  if (context.labels.length > MOST_BUTTONS && !context.spec.compare) return search(context);
  const numbers = context.spec.compare ? null : findScaleNumbers(context.labels, context.spec.ordered);
  return numbers ? createScaleField(context, numbers) : buttons(context);
}

// Compared fields go by their place on this worker's screen, and so do their keys.
function inShownOrder(labels, content) {
  const compared = content.filter((part) => part.compared && labels.some(({ name }) => name === part.name));
  const places = labels.filter(({ name }) => compared.some((part) => part.name === name));
  const shown = compared.map(({ name, title }, k) => {
    const { place } = labels.find((label) => label.name === name);
    return { name, title, place, key: places[k].key };
  });
  return [...shown, ...labels.filter((label) => !places.includes(label))];
}

/** The number that starts a label's `name`, as it is typed: "10" for "10-best", "-0.5" for "−0,5", otherwise "". */
function extractNumber(name) {
  return /^\+?(-?\d+(?:\.\d+)?)/.exec(name.normalize("NFKC").replace("−", "-").replace(",", "."))?.[1] ?? "";
}

/** Each label's number if `labels` form a scale on which some number differs from its label's key, otherwise null. */
function findScaleNumbers(labels, isOrdered) {
  const numbers = labels.map(({ name }) => extractNumber(name));
  const present = numbers.filter(Boolean);
  const isScale = 2 * present.length > labels.length && new Set(present).size === present.length;
  if (!isScale) return findStepNumbers(labels, numbers, isOrdered);
  const hasKeyConflict = labels.some(({ key, hasCustomKey }, index) => hasCustomKey && key !== numbers[index] && startsNumber(key, numbers));
  return !hasKeyConflict && numbers.some((number, index) => number && number !== labels[index].key) ? numbers : null;
}

/** Consecutive numbers for a scale of words that reaches step 10, otherwise null. `leadingNumbers` must agree with them. */
function findStepNumbers(labels, leadingNumbers, isOrdered) {
  const firstStep = leadingNumbers[0] === "0" ? 0 : 1;
  const steps = labels.map((_, index) => String(firstStep + index));
  const isConsistent = labels.every(({ hasCustomKey }, index) => !hasCustomKey && ["", steps[index]].includes(leadingNumbers[index]));
  return isConsistent && (isOrdered ? steps : leadingNumbers).includes("10") ? steps : null;
}

const startsNumber = (prefix, numbers) => numbers.some((number) => number.startsWith(prefix));

/** A scale's labels are chosen by typing their numbers. A prefix of a longer number, such as 1 of 10, waits for Enter. */
function createScaleField(context, numbers) {
  // An automatic digit key would read as another number. The exception is the conventional 0 for 10.
  const labels = context.labels.map((label, index) => {
    const isMisleading = numbers[index] && /\d/.test(label.key) && !(label.key === "0" && numbers[index] === "10");
    const key = !label.hasCustomKey && (isMisleading || startsNumber(label.key, numbers)) ? "" : label.key;
    const isUnnumbered = numbers[index] && !extractNumber(label.name);
    return { ...label, key, keyHint: isUnnumbered ? numbers[index] : key };
  });
  const hint = make("p", { class: "muted", role: "status", hidden: "" });
  let typedText = "";
  const setTypedText = (text) => {
    typedText = text;
    say(hint, text && numbers.includes(text) ? `Press Enter for ${text}, or type the rest of the number.` : "");
  };
  const changed = () => {
    setTypedText("");
    context.changed();
  };
  const radioField = buttons({ ...context, labels, changed });
  const element = make("div", {}, radioField.element, hint);
  const selectNumber = (text) => {
    const label = text ? labels[numbers.indexOf(text)] : null;
    const isComplete = label && !numbers.some((number) => number !== text && number.startsWith(text));
    radioField.set(label?.name ?? null);
    radioField.focus();
    setTypedText(isComplete ? "" : text);
    context.changed();
    if (isComplete) context.done();
  };
  element.addEventListener("focusout", (event) => {
    if (element.contains(event.relatedTarget) || radioField.get() === null) return;
    typedText = "";
    hint.textContent = "\u00a0"; // hiding it would move the target of the click that took the focus
  });
  return {
    ...radioField,
    element,
    keys: "Type a label's number",
    set(value) {
      setTypedText("");
      radioField.set(value);
    },
    fault: () => (typedText && !numbers.includes(typedText) ? `No label has the number ${typedText}.` : ""),
    unfinished: () => startsNumber(typedText, numbers),
    key(event) {
      if (event.altKey || event.ctrlKey || event.metaKey) return false;
      if (event.key === "Enter" && numbers.includes(typedText)) setTypedText("");
      if (event.key === "Backspace" && typedText) {
        selectNumber(typedText.slice(0, -1));
        return true;
      }
      const prefix = startsNumber(typedText, numbers) ? typedText : ""; // after an invalid number, typing starts again
      const characters = [event.key.replace(",", "."), digitOf(event)].filter((character) => /^[-.\d]$/.test(character));
      const texts = characters.map((character) => prefix + character);
      const text = texts.find((candidate) => startsNumber(candidate, numbers)) ?? (prefix || !labelFor(event, labels) ? texts[0] : null);
      if (!text) return radioField.key(event);
      if (!event.repeat) selectNumber(text);
      return true;
    },
  };
}

function buttons({ title, spec, labels, content, review, changed, done }) {
  const placed = labels.map((label, place) => ({ ...label, place }));
  const options = spec.compare ? inShownOrder(placed, content) : placed;
  const pressed = (k) => {
    inputs[k].checked = true;
    changed();
    done();
  };
  const [element, inputs] = choices({ title, type: "radio", options, review, pressed });
  element.onchange = changed;
  return {
    element,
    keys: "A label's key chooses it",
    get: () => options[inputs.findIndex((input) => input.checked)]?.name ?? null,
    set: (value) => inputs.forEach((input, k) => (input.checked = options[k].name === value)),
    focus: () => (inputs.find((input) => input.checked) ?? inputs[0]).focus({ preventScroll: true }),
    key(event) {
      const option = labelFor(event, options);
      if (option && !event.repeat) pressed(options.indexOf(option));
      return Boolean(option);
    },
  };
}

const searchTexts = new WeakMap();

function matching(labels, query) {
  if (!query) return labels;
  if (!searchTexts.has(labels)) searchTexts.set(labels, labels.map(({ name }) => folded(name)));
  const [texts, typed] = [searchTexts.get(labels), folded(query)];
  const words = typed.split(/\s+/);
  const rank = (k) => (labels[k].name === query ? 0 : texts[k] === typed ? 1 : texts[k].startsWith(typed) ? 2 : 3);
  const found = [...texts.keys()].filter((k) => words.every((word) => texts[k].includes(word)));
  return found.sort((a, b) => rank(a) - rank(b)).map((k) => labels[k]);
}

// The highlighted label is the answer.
function search({ title, labels, changed, done }) {
  const id = randomId();
  const input = make("input", {
    role: "combobox", "aria-label": title, "aria-controls": id, "aria-expanded": true, autocomplete: "off",
    placeholder: `Type to search ${labels.length.toLocaleString("en")} labels`, autocapitalize: "none", spellcheck: false,
  });
  const list = make("div", { id, class: "matches", role: "listbox", tabindex: -1, "aria-label": title });
  let [matches, at] = [[], -1];

  function highlight(place) {
    at = place;
    matches.forEach((_, k) => list.children[k].setAttribute("aria-selected", k === at));
    input.setAttribute("aria-activedescendant", at < 0 ? "" : `${id}-${at}`);
  }

  function option(label, k) {
    const element = make("div", { id: `${id}-${k}`, role: "option", dir: "auto" }, label.name);
    if (label.definition) element.append(make("small", {}, label.definition));
    element.onclick = () => {
      input.value = label.name;
      highlight(k);
      changed();
      done();
    };
    return element;
  }

  function narrow() {
    const found = matching(labels, input.value.trim());
    matches = found.slice(0, MOST_MATCHES);
    list.replaceChildren(...matches.map(option));
    if (found.length > matches.length) list.append(make("div", { class: "muted" }, "Type to see the rest."));
    highlight(input.value.trim() && matches.length ? 0 : -1);
  }

  input.oninput = () => {
    narrow();
    changed();
  };
  return {
    element: make("div", { class: "search" }, input, list),
    keys: "Type to search · Up and Down choose",
    get: () => matches[at]?.name ?? null,
    set(value) {
      input.value = labels.some(({ name }) => name === value) ? value : "";
      narrow();
    },
    fault: () => (at < 0 && input.value.trim() ? `No label matches '${input.value.trim()}'.` : ""),
    key(event) {
      const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
      if (!step || !matches.length) return false;
      highlight(Math.min(Math.max(at + step, 0), matches.length - 1));
      list.children[at].scrollIntoView({ block: "nearest" });
      changed();
      return true;
    },
  };
}
