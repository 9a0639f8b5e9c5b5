// What the page and a kind's field expect of each other.
//
// A field is one ES module, named by `Kind.script`. It lies in kinds/ here or beside the kind's Python class, and is
// served as /web/kinds/NAME.js either way, so it may import "../dom.js". It exports:
//
//   export function createField(context) { ...; return field; }
//   export const styleSheet = "NAME.css";  // optional; colours are the variables at the top of style.css
//   export const reservedKeys = "0";       // optional; keys that no label gets
//
// The page draws the title, the guidelines, "Not applicable" and the text of `fault()`. It keeps drafts, and follows
// renamed labels where a value is a label's name, a list of names, or a list of objects with a `label`.
// Inline <style> and style="" are forbidden by the page's policy; `element.style.x = ...` works.

/**
 * @typedef {object} Context
 * @property {string} title The question's name, for `aria-label`.
 * @property {object} spec What `Kind.field(question)` returned.
 * @property {{name: string, key: string, definition: string, example: string, colour: string}[]} labels
 *   `key` is one lower-case character, or "" where there are too many labels. `hasCustomKey` is true if the operator chose it.
 * @property {{name: string, type: string, text?: string, url?: string}[]} content The item's visible fields. The
 *   types image, audio and video have a `url`; text, markdown, code and chat have their exact `text`.
 * @property {(name: string) => HTMLElement} takeOver Removes the page's own display of that item field, and returns
 *   an empty element in its place, for the field to draw in. For a picture it has a definite size, and is
 *   `position: relative`; for text it grows with what it holds. Call it within `createField`.
 * @property {() => void} changed Call it after each change by the user, but not from `set`.
 * @property {() => void} done Call it when one action has completed the answer; the page moves on.
 * @property {?Review} review Null for a worker, and in a blind check.
 *
 * @typedef {object} Review The field shows the answers, and its value is the operator's edit of the merge.
 * @property {{worker: string, value: *}[]} answers
 * @property {*} merged The estimate, or null. The page also passes it, or an earlier decision, to `set`.
 * @property {number[]} confidences Of each word, span or box of `merged`; of each label or option otherwise.
 *
 * @typedef {object} Field
 * @property {HTMLElement} element Goes under the title. Its first focusable element gets the focus.
 * @property {() => *} get JSON that `Kind.parse` takes, or null while there is no answer. An empty list is an answer,
 *   so return it only once the user has said "there are none".
 * @property {(value: *) => void} set Shows a draft, an earlier answer or a suggestion: what `get` or `Kind.export`
 *   returned, or null. It is called once after `createField`, before `element` is in the document, and maybe later.
 * @property {() => string} [fault] A sentence if the value cannot be saved, otherwise "".
 * @property {() => boolean} [unfinished] Whether typing is plainly under way, so that a fault is not shown yet.
 * @property {(event: KeyboardEvent) => boolean} [key] Gets each key press while this is the current question,
 *   wherever the focus is, except in a text box outside the field. True means that it was used. Otherwise Enter moves
 *   on (Shift+Enter is left to a textarea), and Alt with B, C, G, N, P, R, S, Z, comma or full stop is the page's.
 * @property {(isEnabled: boolean) => void} [setEnabled] Called with false while the question's condition is unmet. The
 *   element from `takeOver` must then show only the item and accept no edit; the value is kept. Without this method,
 *   that element gets no pointer events.
 * @property {boolean} [showsAnswers] In review it shows each answer itself, so the list under it only names workers.
 * @property {string} [keys] A few words on its keys, for the line at the foot of the page.
 * @property {() => void} [focus] Replaces the default.
 * @property {() => void} [destroy] Called when the item leaves the screen.
 */

import { make } from "./dom.js";
import { withKeys } from "./labels.js";

const modules = new Map();
let failures = 0;

/** Loads the questions' scripts and style sheets, so that `createField` need not wait, and gives labels their keys. */
export async function loadFields(questions) {
  const missing = new Set(questions.map(({ script }) => script).filter((script) => !modules.has(script)));
  await Promise.all([...missing].map(load));
  for (const question of questions) {
    const labels = question.labels.map((label) => ({ ...label, hasCustomKey: Boolean(label.key) }));
    question.labels = withKeys(labels, modules.get(question.script).reservedKeys);
  }
}

async function load(script) {
  // A browser remembers that an import failed, so the next try needs another address.
  const module = await import(`./kinds/${script}${failures ? `?${failures}` : ""}`).catch((error) => {
    failures += 1;
    throw error;
  });
  if (module.styleSheet) {
    const link = make("link", { rel: "stylesheet", href: `/web/kinds/${module.styleSheet}` });
    await new Promise((resolve, reject) => document.head.append(Object.assign(link, { onload: resolve, onerror: reject })));
  }
  modules.set(script, module);
}

/** @returns {Field} */
export const createField = (script, context) => modules.get(script).createField(context);
