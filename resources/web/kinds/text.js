// The field of the kind text. In review it also shows where each answer differs from what is in the box.

import { button, make, percent } from "../dom.js";
import { findWords } from "./words.js";

export const styleSheet = "text.css";

const DOUBTFUL = 0.9; // a merged word that is less sure than this is pointed out
const MOST_CELLS = 4_000_000; // of the table that aligns two texts

export function createField({ title, spec, review, changed }) {
  const box = make("textarea", {
    "aria-label": title, class: "typed", dir: "auto", rows: 1, enterkeyhint: "next",
    // A keyboard's corrections would be the same mistakes from every worker, and some spell checkers send the text away.
    autocomplete: "off", autocorrect: "off", autocapitalize: "off", spellcheck: "false",
  });
  const replace = (text) => {
    box.focus({ preventScroll: true });
    box.select();
    // This keeps the browser's undo.
    if (!document.execCommand("insertText", false, text)) Object.assign(box, { value: text }).oninput();
  };
  const answers = make("div", { class: "typed-answers" });
  const fit = () => {
    box.style.height = "auto";
    box.style.height = `${box.scrollHeight + 2}px`;
  };
  const show = () => {
    if (box.isConnected) fit();
    if (review) answers.replaceChildren(...reviewRows(review, box.value, spec.exact, replace));
  };
  box.oninput = () => {
    show();
    changed();
  };
  const element = make("div", {}, box, answers);
  const observer = new ResizeObserver(() => requestAnimationFrame(fit));
  observer.observe(element);
  return {
    element,
    showsAnswers: true,
    keys: "Shift+Enter new line",
    get: () => box.value.trim() || null,
    set(value) {
      box.value = value ?? "";
      show();
    },
    fault() {
      const [length, longest] = [[...box.value.trim()].length, spec.longest];
      return length > longest ? `The text has ${length.toLocaleString("en")} characters, and the limit is ${longest.toLocaleString("en")}.` : "";
    },
    destroy: () => observer.disconnect(),
  };
}

/** A text as its words. `from(k)` is where word k begins, or the end of the text if there is no such word. */
function split(text, exact) {
  const places = findWords(text, exact);
  const plain = (word) => (exact ? word : word.normalize("NFKC").toLowerCase().replaceAll("’", "'"));
  return { text, places, keys: places.map(([start, end]) => plain(text.slice(start, end))), from: (k) => places[k]?.[0] ?? text.length };
}

function reviewRows({ answers, merged, confidences }, current, exact, replace) {
  const ours = split(current, exact);
  const row = (name, text, shown) =>
    make(
      "div",
      { class: "typed-answer" },
      make("span", { class: "name" }, name),
      make("p", { class: "text", dir: "auto" }, ...shown),
      button("Use", () => replace(text), { "aria-label": `Use this text: ${name}`, ...(text === current.trim() && { disabled: "" }) }),
    );
  const byText = new Map();
  for (const { worker, value } of answers) if (typeof value === "string") byText.set(value, [...(byText.get(value) ?? []), worker]);
  const rows = [...byText].map(([text, workers]) => row(workers.join(", "), text, withDifferences(split(text, exact), ours, replace)));
  if (typeof merged === "string" && answers.length > 1) rows.unshift(row("Merged", merged, withDoubts(split(merged, exact), confidences)));
  return rows;
}

function withDoubts({ text, places }, confidences) {
  if (places.length !== confidences?.length) return [text];
  const shown = [];
  let done = 0;
  places.forEach(([start, end], k) => {
    if (confidences[k] >= DOUBTFUL) return;
    const about = { class: confidences[k] < 0.6 ? "doubt strong" : "doubt", title: `${percent(confidences[k])} sure` };
    shown.push(text.slice(done, start), make("span", about, text.slice(start, end)));
    done = end;
  });
  return [...shown, text.slice(done)];
}

/** Their text, with a button on each stretch that differs from ours. It puts their words in place of ours. */
function withDifferences(theirs, ours, replace) {
  const shown = [];
  let done = 0;
  for (const [i, j, k, m] of differences(ours.keys, theirs.keys)) {
    const words = ({ text, places }, first, last) => (first < last ? text.slice(places[first][0], places[last - 1][1]) : "");
    const [lost, gained] = [words(ours, i, j), words(theirs, k, m)];
    const start = theirs.from(k);
    const title = !gained ? `Leave out “${lost}”` : lost ? `Put this in place of “${lost}”` : "Put this in";
    const mark = make(gained ? "ins" : "del", { role: "button", tabindex: "0", title }, gained || lost);
    mark.onclick = () => replace(patched(ours, theirs, i, j, k, m));
    mark.onkeydown = (event) => {
      if (event.key !== " " && event.key !== "Enter") return;
      event.preventDefault();
      event.stopPropagation();
      mark.click();
    };
    shown.push(theirs.text.slice(done, start), mark);
    done = start + gained.length;
  }
  return [...shown, theirs.text.slice(done)];
}

/** Our text with their words from k to m in place of ours from i to j. */
function patched(ours, theirs, i, j, k, m) {
  const after = ({ places }, word) => places[word - 1]?.[1] ?? 0;
  const splice = (start, end, first, last) => ours.text.slice(0, start) + theirs.text.slice(first, last) + ours.text.slice(end);
  if (i < j && k < m) return splice(ours.from(i), after(ours, j), theirs.from(k), after(theirs, m));
  // Words that come or go take the spaces and punctuation before them along, or at the start those after them.
  return i ? splice(after(ours, i), after(ours, j), after(theirs, k), after(theirs, m)) : splice(0, ours.from(j), 0, theirs.from(m));
}

/** Each [i, j, k, m] where a's words from i to j stand against b's from k to m, outside a longest common subsequence. */
function differences(a, b) {
  let [first, n, m] = [0, a.length, b.length];
  while (first < Math.min(n, m) && a[first] === b[first]) first += 1;
  while (first < Math.min(n, m) && a[n - 1] === b[m - 1]) [n, m] = [n - 1, m - 1];
  if ((n - first) * (m - first) > MOST_CELLS) {
    // Long transcripts are cut at a stretch that both have near the middle.
    for (let i = (first + n) >> 1; i < n - 4; i += 4) {
      const k = b.findIndex((_, at) => at >= first && at + 4 <= m && [0, 1, 2, 3].every((step) => b[at + step] === a[i + step]));
      if (k < 0) continue;
      const later = differences(a.slice(i), b.slice(k)).map(([p, q, r, s]) => [p + i, q + i, r + k, s + k]);
      return [...differences(a.slice(0, i), b.slice(0, k)), ...later];
    }
    return [[first, n, first, m]];
  }
  const common = Array.from({ length: n - first + 1 }, () => new Uint16Array(m - first + 1));
  const left = (i, k) => common[i - first][k - first];
  for (let i = n - 1; i >= first; i -= 1) {
    for (let k = m - 1; k >= first; k -= 1) {
      common[i - first][k - first] = a[i] === b[k] ? left(i + 1, k + 1) + 1 : Math.max(left(i + 1, k), left(i, k + 1));
    }
  }
  const found = [];
  const same = (i, k) => i < n && k < m && a[i] === b[k];
  for (let [i, k] = [first, first]; i < n || k < m; ) {
    const from = [i, k];
    while ((i < n || k < m) && !same(i, k)) {
      if (k === m || (i < n && left(i + 1, k) >= left(i, k + 1))) i += 1;
      else k += 1;
    }
    if (i > from[0] || k > from[1]) found.push([from[0], i, from[1], k]);
    while (same(i, k)) [i, k] = [i + 1, k + 1];
  }
  return found;
}
