// Keeps the queue and the project in step, one request at a time.

import { loadFields } from "./field.js";
import { AnswerQueue } from "./queue.js";

const [RETRY_MS, IDLE_MS, PATIENCE_MS] = [1500, 10000, 15000];
const [MOST_REPLIES, MOST_CHARACTERS] = [50, 500000];

export class Connection {
  queue = null;
  setup = null; // the questions and guidelines
  worker = null; // their name, messages and so on
  items = new Map(); // by id: {digest, content, notes}; the content is null for an item that is no longer theirs
  unread = 0; // open items beyond those in the queue
  today = null; // {since, items, seconds}
  why = ""; // there are no tasks
  trouble = "";
  stopped = ""; // "revoked" or "displaced"
  wake = () => {};

  /** `page` has `changed()`, `settled(visit, outcome)`, and `needed()`: the visits on and next to the screen. */
  constructor(page) {
    this.page = page;
  }

  async run() {
    addEventListener("online", () => this.wake());
    document.addEventListener("visibilitychange", () => this.wake());
    while (this.stopped !== "displaced") {
      const woken = new Promise((resolve) => (this.wake = resolve));
      try {
        await this.exchange();
      } catch (error) {
        if (!(error instanceof Trouble)) reportError(error);
        this.trouble = error.message;
      }
      this.page.changed();
      if (!this.trouble && this.queue?.waiting.length) continue;
      await Promise.race([woken, new Promise((resolve) => setTimeout(resolve, this.trouble && !this.stopped ? RETRY_MS : IDLE_MS))]);
    }
  }

  stop(cause) {
    if (this.stopped !== "displaced") this.stopped = cause;
    this.page.changed();
  }

  async post(path, body, patience = PATIENCE_MS) {
    const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
    const response = await fetch(path, { ...request, signal: AbortSignal.timeout(patience) }).catch(() => null);
    if (response?.status === 404) this.stop("revoked");
    const answer = await response?.json().catch(() => null);
    if (!answer || !response.ok) throw new Trouble(answer?.problem ?? (response ? "The server cannot save just now." : "No connection."));
    return answer;
  }

  async exchange() {
    const [visits, replies] = [[], []];
    let size = 0;
    for (const visit of this.queue?.waiting.slice(0, MOST_REPLIES) ?? []) {
      size += JSON.stringify(visit.sending ?? visit.reply).length;
      if (replies.length && size > MOST_CHARACTERS) break;
      visits.push(visit);
      replies.push(this.queue.outgoing(visit));
    }
    const held = [...this.page.needed(), ...(this.queue?.ahead ?? [])];
    const since = new Date().setHours(0, 0, 0, 0) / 1000;
    const answer = await this.post("sync", {
      replies,
      setup: this.setup?.digest ?? "",
      items: Object.fromEntries(held.map(({ item }) => [item, this.items.get(item)?.digest ?? ""])),
      refused: this.queue?.refusedItems,
      since: this.today?.since === since ? null : since,
    });
    if (answer.setup) await loadFields(answer.setup.questions).catch((error) => Promise.reject(explainLoadError(error)));
    if (this.stopped === "displaced") return;
    this.stopped = ""; // the project is shared again
    if (!this.queue) {
      this.queue = new AnswerQueue(answer.owner, () => this.stop("displaced"));
      if (this.queue.ahead.length || this.queue.behind.length) this.wake(); // for their content
    }
    visits.forEach((visit, k) => this.settle(visit, answer.outcomes[k]));
    this.adopt(answer, since);
    const { refusedItems } = this.queue;
    if (!this.unread && answer.forms.every(({ item }) => refusedItems.includes(item))) this.askForMore();
  }

  settle(visit, outcome) {
    if (!outcome.problem && !visit.stored && visit.sending.skip === null && !visit.practice && this.today) {
      this.today.items += 1;
      this.today.seconds += Math.min(visit.seconds, 600);
    }
    this.queue.settle(visit, outcome);
    this.page.settled(visit, outcome);
  }

  adopt({ setup, worker, forms, total, items, today }, since) {
    Object.assign(this, { setup: setup ?? this.setup, worker, unread: total - forms.length, trouble: "" });
    if (today) this.today = { ...today, since };
    if (forms.some(({ item }) => !this.queue.refusedItems.includes(item))) this.why = "";
    this.queue.adopt(forms, this.page.needed()[0]);
    for (const [item, described] of Object.entries(items)) this.items.set(Number(item), described);
    const kept = new Set([...this.queue.ahead, ...this.queue.behind].map(({ item }) => item));
    for (const item of this.items.keys()) if (!kept.has(item)) this.items.delete(item);
  }

  // Beside the other requests, not among them: it may wait for inference, and a correction must not.
  async askForMore() {
    if (this.asking) return;
    this.asking = true;
    const answer = await this.post("more", { answered: this.queue.behind.length > 0, refused: this.queue.refusedItems }, 10 * PATIENCE_MS).catch(() => null);
    this.asking = false;
    if (!answer) return;
    this.why = answer.why;
    this.page.changed();
    if (!this.why) this.wake();
  }
}

class Trouble extends Error {}

/** A script or style sheet that cannot be fetched gives a TypeError that names the import, or an error event. */
function explainLoadError(error) {
  const isNetworkError = !(error instanceof Error) || (error instanceof TypeError && /import/i.test(error.message));
  return new Trouble(isNetworkError ? "No connection." : `This browser cannot run the page (${error.message}); please use a newer one.`);
}
