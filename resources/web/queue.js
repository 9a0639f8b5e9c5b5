// The items before and behind a worker. All that is entered is in the browser's storage until the project has it.

import { randomId } from "./dom.js";

const MOST_BEHIND = 200;

/**
 * @typedef {{answers: import("./form.js").Answer[], comment: string, skip: ?string}} Entry
 *
 * @typedef {object} Visit One showing of an item. An item that comes again, with other questions, is another visit.
 * @property {number[]} tasks The ids of the questions asked.
 * @property {?Entry} draft Entered, but not submitted.
 * @property {import("./form.js").Answer[]} [retainedAnswers] Input under "Not applicable" or an unmet condition. It is
 *   never sent, and is dropped on submit.
 * @property {?Entry} reply Submitted, but not yet in the project.
 * @property {?Entry} sending Sent without a response so far. It is sent again before any correction, because a
 *   correction must carry the `version` that it got.
 * @property {?Entry} stored What the project has confirmed.
 * @property {string} problem Why the project refused `reply`. It waits for the worker.
 */

export const same = (first, second) => JSON.stringify(first) === JSON.stringify(second);
export const submitted = (visit) => visit.reply ?? visit.stored;

export class AnswerQueue {
  ahead = [];
  behind = [];
  isVolatile = false; // storage is full or switched off, so closing the tab would lose what is unsaved

  /** Entries are kept by project and worker, not by link, so that a new link finds what the old one left. */
  constructor({ project, worker, names }, displaced) {
    this.prefix = `tcrowd ${project} ${worker} `;
    this.name = names[0];
    const [tabKey, tab] = [`tcrowd tab ${project} ${worker}`, randomId()];
    this.withStorage(() => {
      // Only the newest tab works, so two never overwrite each other's entries.
      this.isCurrent = () => [tab, null].includes(localStorage.getItem(tabKey));
      const visits = [];
      for (const key of Object.keys(localStorage).filter((each) => each.startsWith(`tcrowd ${project} `))) {
        const text = localStorage.getItem(key);
        const visit = JSON.parse(text);
        const wasMerged = !key.startsWith(this.prefix) && names.slice(1).includes(visit.name);
        if (wasMerged) {
          localStorage.setItem(this.prefix + visit.id, text);
          localStorage.removeItem(key);
        }
        if (wasMerged || key.startsWith(this.prefix)) visits.push(visit);
      }
      visits.sort((a, b) => a.time - b.time);
      this.behind = visits.filter(submitted);
      this.ahead = visits.filter((visit) => !submitted(visit));
      localStorage.removeItem(tabKey);
      localStorage.setItem(tabKey, tab);
      // On a shared computer, whoever picks this name next must not page through the earlier answers.
      if (new URLSearchParams(location.search).has("shared")) this.forgetSaved(this.behind);
    });
    for (const type of ["storage", "pageshow"]) addEventListener(type, () => this.withStorage(() => this.isCurrent() || displaced()));
  }

  withStorage(action) {
    try {
      action();
    } catch {
      this.isVolatile = true;
    }
  }

  keep(visit) {
    this.withStorage(() => {
      if (!this.isCurrent()) return;
      if (visit.draft || submitted(visit)) localStorage.setItem(this.prefix + visit.id, JSON.stringify(visit));
      else localStorage.removeItem(this.prefix + visit.id);
    });
  }

  forget(visit) {
    this.ahead = this.ahead.filter((other) => other !== visit);
    this.behind = this.behind.filter((other) => other !== visit);
    this.keep({ id: visit.id });
  }

  /** Visits that the worker has submitted, and whose latest state the project lacks. */
  get unsaved() {
    return this.behind.filter((visit) => visit.reply || visit.draft);
  }

  get waiting() {
    return this.behind.filter((visit) => visit.sending || (visit.reply && !visit.problem));
  }

  /** The ids of the items whose replies the project has refused. */
  get refusedItems() {
    return this.behind.filter((visit) => visit.problem).map(({ item }) => item);
  }

  edit(visit, entry, retainedAnswers = []) {
    const before = submitted(visit) ?? { answers: visit.suggestions, comment: "", skip: null };
    // Only a draft keeps an unsubmitted visit in storage.
    const needsDraft = !same(entry, before) || (!submitted(visit) && retainedAnswers.length > 0);
    Object.assign(visit, { draft: needsDraft ? entry : null, retainedAnswers });
    this.keep(visit);
  }

  submit(visit, entry) {
    if (this.ahead.includes(visit)) {
      this.ahead = this.ahead.filter((other) => other !== visit);
      visit.time = Math.max(Date.now(), (this.behind.at(-1)?.time ?? 0) + 1);
      this.behind.push(visit);
    }
    // An unchanged entry is sent too: the project may hold another answer by now.
    Object.assign(visit, { draft: null, retainedAnswers: [], reply: entry, problem: "" });
    this.keep(visit);
    this.forgetSaved(this.behind.slice(0, -MOST_BEHIND));
  }

  forgetSaved(visits) {
    for (const visit of visits) if (!visit.reply && !visit.draft) this.forget(visit);
  }

  /** Gives up a change that is unfinished or was refused. */
  discard(visit) {
    Object.assign(visit, { draft: null, retainedAnswers: [] }, visit.problem && { reply: null, problem: "" });
    if (submitted(visit)) this.keep(visit);
    else this.forget(visit);
  }

  /** What to send for a waiting visit. */
  outgoing(visit) {
    if (!visit.sending) Object.assign(visit, { sending: visit.reply, revision: visit.revision + 1 });
    this.keep(visit);
    const { id, revision, item, tasks, version, seconds, practice } = visit;
    const suggested = visit.suggestions.flatMap(({ parts }) => parts);
    return { ...visit.sending, visit: id, revision, item, tasks, version, seconds, suggested, practice };
  }

  settle(visit, { version, problem }) {
    const corrected = !same(visit.reply, visit.sending);
    if (!problem) Object.assign(visit, { stored: visit.sending }, !corrected && { reply: null });
    // A refusal with a version means that the worker has answered elsewhere since, and must choose.
    else if (!corrected || version !== undefined) visit.problem = problem;
    Object.assign(visit, { sending: null, version: version ?? visit.version });
    this.keep(visit);
  }

  /** Takes the project's list of open tasks. A visit that is on the screen or begun stays, even if it was recalled. */
  adopt(forms, shown) {
    const kept = this.ahead.filter((visit) => visit === shown || visit.draft);
    const covering = [...kept, ...this.behind.filter((visit) => visit.reply)];
    this.ahead = [...kept];
    for (const form of forms) {
      const covered = covering.filter(({ item }) => item === form.item).flatMap(({ tasks }) => tasks);
      const tasks = form.tasks.filter((task) => !covered.includes(task));
      const empty = { draft: null, reply: null, sending: null, stored: null, problem: "", seconds: 0, revision: 0 };
      if (tasks.length) this.ahead.push({ ...form, ...empty, tasks, name: this.name, id: randomId(), time: Date.now() });
    }
  }
}
