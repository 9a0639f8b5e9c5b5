// An item's questions: which of them apply, which is the current one, and what has been entered.

import { MODIFIER, isTextBox, make, markdown, say, shortcutOf } from "./dom.js";
import { createField } from "./field.js";
import { currentValue, labelIds } from "./labels.js";

/**
 * @typedef {object} Answer To one question, in terms that outlast renames.
 * @property {number[]} parts The ids that the question is stored under.
 * @property {*} value
 * @property {Object<string, number>} labels Ids by the names that `value` uses.
 * @property {boolean} notApplicable
 */

export const overlap = (ids, others) => ids.some((id) => others.includes(id));

const getValue = ({ field, absent }) => (absent?.checked ? null : field.get());

export class Form {
  /** `changed` and `done` are called with the row. `review` gives a question's review data, or null.
   * `retainedAnswers` come from `getRetainedAnswers`, and take precedence over `answers`. */
  constructor({ questions, item, answers, retainedAnswers = [], changed, done, review = () => null, showAll = false }) {
    this.showAll = showAll;
    this.rows = questions.map((question) => this.makeRow(question, item, review(question), changed, done));
    this.current = this.rows[0];
    this.element = make("div", { class: "questions" }, ...this.rows.map((row) => row.element));
    for (const row of this.rows) {
      const answer = [...retainedAnswers, ...answers].find(({ parts }) => overlap(parts, row.question.parts));
      this.fill(row, answer, retainedAnswers.includes(answer));
    }
  }

  makeRow(question, item, review, changed, done) {
    const { title, spec, labels } = question;
    const row = { question, takenElements: [], problem: make("p", { class: "error", role: "alert", hidden: "" }) };
    const edited = () => {
      this.select(row);
      this.applyConditions();
      say(row.problem, row.field.unfinished?.() ? "" : (row.field.fault?.() ?? ""));
      changed(row);
    };
    row.field = createField(question.script, {
      title, spec, labels, review, content: item.content,
      takeOver: (name) => {
        row.takenElements.push(this.selects(item.takeOver(name), row));
        return row.takenElements.at(-1);
      },
      changed() {
        if (row.absent) row.absent.checked = false;
        edited();
      },
      done: () => done(row),
    });
    row.heading = make("div", { class: "heading" }, make("h2", { dir: "auto" }, title));
    if (question.inParts) row.heading.append(make("span", { class: "muted" }, "all that apply"));
    if (question.optional) {
      row.absent = make("input", { type: "checkbox", "aria-label": `${title}: not applicable` });
      // While it is ticked, the field keeps its value, which is neither validated nor saved.
      row.absent.onchange = edited;
      const getFault = row.field.fault?.bind(row.field);
      if (getFault) row.field.fault = () => (row.absent.checked ? "" : getFault());
      row.heading.append(make("label", { class: "absent", title: `${MODIFIER}+N` }, row.absent, "Not applicable"));
    }
    const help = question.guidelines ? [markdown(question.guidelines)] : [];
    for (const link of help[0]?.querySelectorAll("a") ?? []) link.tabIndex = -1;
    row.element = this.selects(make("div", { class: "field" }, row.heading, ...help, row.field.element, row.problem), row);
    return row;
  }

  selects(element, row) {
    for (const type of ["focusin", "pointerdown"]) element.addEventListener(type, () => row.element.hidden || this.select(row), true);
    return element;
  }

  select(row) {
    this.current = row;
    for (const each of this.rows) each.element.classList.toggle("current", each === row);
    this.onselect?.(row);
  }

  /** @param {?Answer} answer */
  fill(row, answer, isRetained = false) {
    row.field.set(answer && (isRetained || !answer.notApplicable) ? currentValue(row.question, answer) : null);
    if (row.absent) row.absent.checked = Boolean(answer?.notApplicable);
    say(row.problem, row.field.fault?.() ?? "");
    this.applyConditions();
  }

  // A condition on a question that is not asked here was settled when the task was handed out.
  applyConditions() {
    for (const row of this.rows) {
      const wasHidden = row.element.hidden;
      row.element.hidden = !this.showAll && !row.question.onlyIf.every(({ question, labels }) => {
        const parent = this.rows.find((each) => each.question.title === question);
        return !parent || (!parent.element.hidden && overlap([getValue(parent)].flat(), labels));
      });
      if (row.element.hidden !== wasHidden) row.field.setEnabled?.(!row.element.hidden);
      for (const element of [row.element, ...row.takenElements]) {
        element.classList.toggle("not-applicable", Boolean(row.absent?.checked));
        element.classList.toggle("no-pointer", row.element.hidden && !row.field.setEnabled);
      }
    }
    this.hideUnusedCopies();
    // If the page grew shorter, it would scroll under the worker's finger.
    if (this.element.isConnected) this.element.style.minHeight = `${this.element.offsetHeight}px`;
  }

  /** Each question that takes over an item field draws a copy of it. A hidden question's copy shows only if no other does. */
  hideUnusedCopies() {
    const activeCopies = this.asked.flatMap((row) => row.takenElements);
    const copies = [...activeCopies, ...this.rows.flatMap((row) => row.takenElements)];
    for (const copy of copies) {
      copy.hidden = !activeCopies.includes(copy) && copy !== copies.find((other) => other.parentElement === copy.parentElement);
    }
  }

  get asked() {
    return this.rows.filter((row) => !row.element.hidden);
  }

  isAnswered = (row) => row.field.get() !== null || Boolean(row.absent?.checked);

  /** @returns {Answer} */
  answerOf(row, value = getValue(row)) {
    const { question, absent } = row;
    return { parts: question.parts, value, labels: labelIds(question, value), notApplicable: Boolean(absent?.checked) };
  }

  answers() {
    return this.asked.filter(this.isAnswered).map((row) => this.answerOf(row));
  }

  /** The input that `answers` omits: values under "Not applicable", and the state of questions whose condition is unmet. */
  getRetainedAnswers() {
    const rows = this.rows.filter((row) => (row.element.hidden ? this.isAnswered(row) : row.absent?.checked && row.field.get() !== null));
    return rows.map((row) => this.answerOf(row, row.field.get()));
  }

  /** The first row, from the current one on, that keeps the form from being saved. */
  unfinished() {
    const rows = this.asked;
    const inTurn = [...rows.slice(Math.max(rows.indexOf(this.current), 0)), ...rows];
    return inTurn.find((row) => row.field.fault?.() || !this.isAnswered(row));
  }

  goTo(row, scroll = true) {
    this.select(row);
    const { element, focus } = row.field;
    const focusable = "input, textarea, select, button, [tabindex]";
    if (focus) row.field.focus();
    else (element.matches(focusable) ? element : element.querySelector(focusable))?.focus({ preventScroll: true });
    if (scroll) row.element.scrollIntoView({ block: "nearest" });
  }

  /** Whether the current question used the key. */
  key(event) {
    const row = this.current;
    if (!row || row.element.hidden) return false;
    if (shortcutOf(event) === "n" && row.absent) {
      row.absent.click();
      this.goTo(row, false);
      return true;
    }
    const typing = isTextBox(event.target);
    if (typing && !row.element.contains(event.target) && !event.target.closest(".taken")) return false;
    if (row.field.key?.(event)) return true;
    // After a click on the item, typing still goes to the question.
    if (!typing && /^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) this.goTo(row);
    return false;
  }

  destroy() {
    for (const row of this.rows) row.field.destroy?.();
  }
}
