// What the operator tells a worker: changed guidelines, replies to comments, the coaching sheet, and practice marks.

import { $, make, say } from "./dom.js";
import { showGuidelines, showSheet } from "./guidelines.js";
import { ItemView } from "./item.js";

export class Feedback {
  lessons = []; // the marks of practice items, until they are shown
  isOpen = false;

  constructor(connection, redraw) {
    Object.assign(this, { connection, redraw });
    $("messages").onclick = () => this.isOpen || this.open(() => this.showMessages());
  }

  settled(visit, outcome) {
    if (outcome.lesson) this.lessons.push({ ...outcome.lesson, content: this.connection.items.get(visit.item)?.content ?? [] });
  }

  draw() {
    const { worker, stopped } = this.connection;
    say($("messages"), !worker || stopped ? "" : worker.unread ? `Feedback (${worker.unread} new)` : "Feedback");
    $("messages").classList.toggle("new", worker?.unread > 0);
  }

  /** Called between items. Whether something must be read before the next one. */
  interrupts() {
    const { setup, worker, queue } = this.connection;
    if (this.isOpen || !queue) return this.isOpen;
    const { changed, version } = worker.guidelines;
    if (this.lessons.length) this.open(() => showLesson(this.lessons.shift()));
    else if (changed.length && version !== this.seen) {
      this.seen = version;
      const names = changed.map((name) => (name ? `'${name}'` : "the whole project"));
      const notice = `Please read what is new or has changed. It is about ${new Intl.ListFormat("en-GB").format(names)}.`;
      this.open(() => showGuidelines(setup, notice).then(() => void this.tell("seen", { guidelines: version })));
    }
    return this.isOpen || queue.waiting.some((visit) => visit.practice);
  }

  async open(show) {
    this.isOpen = true;
    await show();
    this.isOpen = false;
    this.redraw();
  }

  tell(path, body) {
    return this.connection.post(path, body).catch(() => null).finally(() => this.connection.wake());
  }

  async showMessages() {
    const body = make("div", { class: "messages" }, make("p", { class: "muted" }, "Fetching your feedback…"));
    this.tell("feedback", {}).then((answer) => {
      if (!answer) return body.replaceChildren(make("p", { class: "error" }, "Your feedback cannot be fetched just now."));
      body.replaceChildren(...messages(answer));
      const newIds = answer.notes.filter(({ isNew }) => isNew).map(({ id }) => id);
      if (body.isConnected && newIds.length) this.tell("seen", { notes: newIds });
    });
    await showSheet("Feedback", [body]);
  }
}

const excerpt = (content) => make("div", { class: "excerpt", tabindex: 0 }, new ItemView(content).element);
const paragraphs = (...texts) => texts.filter(Boolean).map((text) => make("p", { class: "text", dir: "auto" }, text));

function messages({ notes, habit, summary, mistakes }) {
  const replies = notes.map(({ content, about, text, isNew }) =>
    make("div", { class: isNew ? "message new" : "message" }, excerpt(content), ...paragraphs(about && `You wrote: ${about}`), make("p", { class: "notice" }, text)),
  );
  return [
    ...(notes.length ? [make("h2", {}, "From the operator"), ...replies] : []),
    make("h2", {}, "How you are doing"),
    ...paragraphs(habit, summary),
    ...mistakes.map((mistake) => mark(mistake, mistake.content, excerpt(mistake.content))),
  ];
}

function mark({ question, correct, given, right, explanation }, content, ...above) {
  const shown = (value) => content.find((part) => part.compared && part.name === value)?.title ?? value;
  const verdict = correct ? `Right: ${shown(right)}` : `You answered: ${shown(given)}\nThe right answer: ${shown(right)}`;
  return make("div", { class: correct ? "message right" : "message wrong" }, ...above, make("h2", {}, question), ...paragraphs(verdict, explanation));
}

function showLesson({ marks, summary, content }) {
  const ending = summary ? [make("p", { class: "notice" }, summary)] : [];
  const title = marks.every(({ correct }) => correct) ? "That is right" : "Not quite";
  return showSheet(title, [...ending, excerpt(content), ...marks.map((each) => mark(each, content))]);
}
