// The field of the kind spans: mark the item's text, or in review correct the merge of the workers' spans.

import { button, counted, isTextBox, labelFor, make, percent, say } from "../dom.js";
import { labelChooser, swatch } from "./label_chooser.js";
import { MarkedText } from "./spans_text.js";
import { SpanView } from "./spans_view.js";

export const styleSheet = "spans.css";

const MOST_WORKER_LINES = 8;

const idOf = ({ start, end, label }) => `${start} ${end} ${label}`;
const inOrder = (a, b) => a.start - b.start || b.end - a.end || a.label.localeCompare(b.label);
const overlap = (a, b) => (Math.min(a.end, b.end) - Math.max(a.start, b.start)) / (Math.max(a.end, b.end) - Math.min(a.start, b.start));

export function createField(context) {
  // The same choice as `marked_field` in kinds/spans.
  const texts = context.content.filter(({ text }) => typeof text === "string");
  const named = texts.find(({ name, text }) => (context.spec.field ? name === context.spec.field : name === "text" && text));
  const part = named ?? (context.spec.field ? null : texts.find(({ text }) => text));
  return new SpanField(context, part);
}

class SpanField {
  keys = "drag or click to mark · arrows move, with Shift select, and a label's key marks · [ ] choose a span · Delete · Ctrl+Z";
  showsAnswers = true;
  selected = null;
  isEnabled = true;
  #spans = null; // in the text's places; never changed in place, so that undo can keep them
  #cursor = null; // the keyboard's selection: {anchor, head}
  #latest = null;
  #highlighted = [];
  #leftOut = [];
  #past = [];
  #future = [];

  constructor(context, part) {
    const { labels, review, spec } = context;
    Object.assign(this, { context, label: labels[0]?.name, snap: spec.snap, text: new MarkedText(part?.text ?? "") });
    this.colours = new Map(labels.map(({ name, colour }) => [name, colour]));
    this.answers = (review?.answers ?? []).filter(({ value }) => Array.isArray(value)).map(({ worker, value }) => ({ worker, spans: this.#read(value) }));
    this.merged = this.#read(review?.merged) ?? [];
    this.confidences = new Map(this.merged.map((span, k) => [idOf(span), review.confidences?.[k]]));
    this.view = new SpanView(this.text, this);
    this.tools = {
      none: button("No spans", () => this.#sayNone()),
      snap: button("Whole words", () => ((this.snap = !this.snap), this.#show()), { title: "Snap to whole words" }),
      undo: button("Undo", () => this.#step(this.#past, this.#future), { tabindex: "-1" }),
      redo: button("Redo", () => this.#step(this.#future, this.#past), { tabindex: "-1" }),
    };
    this.chooser = labelChooser(context, (label) => this.#choose(label));
    // The labels stay in sight above the text, however far away the question is.
    if (part) context.takeOver(part.name).append(make("div", { class: "spans spans-labels" }, this.chooser), this.view.element);
    this.status = make("p", { class: "spans-status", role: "status" });
    this.list = make("ol", { class: "spans-list" });
    this.element = make("div", { class: "spans" }, part ? "" : this.chooser, make("div", { class: "spans-row" }, ...Object.values(this.tools)), this.status, this.list);
    // Before the button's action, which may replace or disable it, or move the focus to the next question.
    for (const element of [this.element, this.chooser]) element.addEventListener("click", () => this.focus(), true);
  }

  get = () => this.#spans?.map(({ start, end, label }) => ({ start: this.text.toCodePoints(start), end: this.text.toCodePoints(end), label })) ?? null;
  focus = () => this.chooser.focus({ preventScroll: true });
  destroy = () => this.view.destroy();

  set(value) {
    [this.#past, this.#future, this.selected, this.#latest] = [[], [], null, null];
    this.#spans = this.#read(value)?.sort(inOrder) ?? null;
    this.#show();
  }

  setEnabled(isEnabled) {
    this.isEnabled = isEnabled;
    if (this.text.selected(false)) getSelection().removeAllRanges(); // or the first label chosen would mark it
    this.chooser.style.visibility = isEnabled ? "" : "hidden"; // keeps its height, so that the text does not move
    this.draw();
  }

  fault() {
    if (this.#all.some(({ end }) => end > this.text.text.length)) return "A span lies outside the text, which may have changed. Delete it.";
    return this.#all.length > this.context.spec.most ? `An answer can have at most ${counted(this.context.spec.most, "span")}.` : "";
  }

  #read(value) {
    return Array.isArray(value) ? value.map(({ start, end, label }) => ({ start: this.text.toPlace(start), end: this.text.toPlace(end), label })) : null;
  }

  get #all() {
    return this.#spans ?? [];
  }

  // Changes

  /** Takes `old` out and puts `span` in; either may be null. */
  #swap(old, span, select = false) {
    const rest = this.#all.filter((each) => each !== old && (!span || idOf(each) !== idOf(span)));
    const spans = span ? [...rest, span].sort(inOrder) : rest;
    [this.selected, this.#latest] = [select ? span : null, span];
    // A worker who deletes their only span has not yet said that there is none.
    this.#change(spans.length || this.context.review ? spans : null);
  }

  #change(spans) {
    if (JSON.stringify(spans) !== JSON.stringify(this.#spans)) [this.#past, this.#future] = [[...this.#past, this.#spans], []];
    this.#commit(spans);
  }

  #commit(spans) {
    [this.#spans, this.#cursor] = [spans, null];
    this.#show();
    this.context.changed();
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.#spans);
    this.selected = null;
    this.#commit(from.pop());
  }

  #sayNone() {
    const hadSpans = this.#all.length > 0;
    this.selected = null;
    this.#change([]);
    if (!hadSpans) this.context.done();
  }

  mark({ start, end }, select = false) {
    this.#swap(null, { start, end, label: this.label }, select);
  }

  /** Replaces the span that the first click of a double click has marked. */
  replaceLatest({ start, end }) {
    this.#swap(this.#latest, { start, end, label: this.label });
  }

  adjust({ start, end }) {
    this.#swap(this.selected, { start, end, label: this.selected.label }, true);
  }

  /** A click on a word marks it. On marked text it selects the shortest span there, and each further click the next.
   * Returns true if it marked `unit`. */
  pick(unit, extend) {
    const growing = this.selected ?? (this.#all.includes(this.#latest) ? this.#latest : null);
    if (unit && extend && growing) {
      return this.#swap(growing, { ...growing, start: Math.min(unit.start, growing.start), end: Math.max(unit.end, growing.end) }, true);
    }
    const under = unit ? this.#all.filter((span) => overlap(span, unit) > 0).sort((a, b) => overlap(b, unit) - overlap(a, unit)) : [];
    const marksUnit = Boolean(unit) && !under.length && !this.selected;
    if (marksUnit) this.mark(unit);
    else this.#select(under[under.indexOf(this.selected) + 1] ?? null);
    return marksUnit;
  }

  #select(span) {
    [this.selected, this.#cursor] = [span, null];
    this.#show();
    this.view.reveal("selected");
  }

  #choose(label) {
    this.label = label;
    const waiting = this.text.selected(this.snap) ?? this.#cursorStretch;
    if (waiting) {
      getSelection().removeAllRanges();
      this.mark(waiting, true);
    } else if (this.selected) this.#swap(this.selected, { ...this.selected, label }, true);
    else this.#show();
  }

  // Keys

  get #cursorStretch() {
    const { anchor, head } = this.#cursor ?? {};
    return head ? { start: Math.min(anchor.start, head.start), end: Math.max(anchor.end, head.end) } : null;
  }

  key(event) {
    const action = this.#actionOf(event);
    if (action) action();
    return Boolean(action);
  }

  #actionOf(event) {
    const [key, spans, command] = [event.key.toLowerCase(), this.#all, event.ctrlKey || event.metaKey];
    if (key === "[" || key === "]") {
      // Many keyboards need AltGr for these.
      const index = spans.indexOf(this.selected);
      return spans.length && (() => this.#select(spans.at(key === "]" ? (index + 1) % spans.length : Math.max(index, 0) - 1)));
    }
    if (event.altKey) return null;
    if (key.startsWith("arrow") && !(isTextBox(event.target) && /up|down/.test(key))) return () => this.#arrow(key.slice(5), event.shiftKey, command);
    if (command) {
      const tool = { y: this.tools.redo, z: event.shiftKey ? this.tools.redo : this.tools.undo }[key];
      return tool && !tool.disabled && tool.onclick; // with nothing to undo here, the key is the window's
    }
    const label = !isTextBox(event.target) && labelFor(event, this.context.labels);
    if (label) return () => this.#choose(label.name);
    if (key === " ") return this.#cursor && (() => this.#choose(this.label));
    if (key === "escape") return (this.selected || this.#cursor) && (() => this.#select(null));
    const doomed = this.selected ?? (this.#cursor && spans.filter((span) => overlap(span, this.#cursorStretch) > 0).at(-1));
    return (key === "delete" || key === "backspace") && doomed && (() => this.#swap(doomed, null));
  }

  /** With Shift, an arrow grows the selection, or moves the end of the selected span; with Control too, its start. */
  #arrow(way, shift, command) {
    const [text, span] = [this.text, this.selected];
    const onward = getComputedStyle(text.element).direction === "rtl" ? "left" : "right";
    const direction = way === "down" || way === onward ? 1 : -1;
    const step = (from, snap) =>
      /up|down/.test(way) ? text.nextLine(from, direction, snap) : text.next(direction > 0 ? from.end : from.start, direction, snap);
    if (span && shift) {
      const unit = step(command ? text.next(span.start, 1, this.snap) : text.next(span.end, -1, this.snap), this.snap);
      const moved = unit && (command ? { ...span, start: unit.start } : { ...span, end: unit.end });
      return moved && moved.start < moved.end && this.adjust(moved);
    }
    const [from, snap] = [this.#cursor?.head ?? span ?? this.#latest, this.snap || command];
    const head = from ? (step(from, snap) ?? from) : text.next(0, 1, snap);
    if (!head) return;
    [this.selected, this.#cursor] = [null, { anchor: (shift && this.#cursor?.anchor) || head, head }];
    this.#show();
    say(this.status, `Selected: ${this.#words(this.#cursorStretch)}`);
    this.view.reveal("cursor");
  }

  // The panel

  #words({ start, end }) {
    const characters = [...this.text.text.slice(start, end)];
    return (characters.length > 60 ? [...characters.slice(0, 35), " … ", ...characters.slice(-20)] : characters).join("");
  }

  /** By kept span, the workers' spans that stand for it; and the other spans of the merge and of the answers. */
  #sortAnswers() {
    const kept = new Map(this.#all.map((span) => [idOf(span), { span, readings: [] }]));
    const leftOut = new Map(this.merged.filter((span) => !this.#all.some((each) => overlap(each, span) > 0)).map((span) => [idOf(span), { span, readings: [] }]));
    for (const [row, { worker, spans }] of this.answers.entries()) {
      const own = new Set(spans.map(idOf));
      const open = this.#all.filter((span) => !own.has(idOf(span)));
      for (const span of spans) {
        const nearest = open.reduce((best, each) => (overlap(each, span) > (best ? overlap(best, span) : 0) ? each : best), null);
        const group = kept.get(idOf(span)) ?? (nearest && kept.get(idOf(nearest))) ?? leftOut.get(idOf(span)) ?? { span, readings: [] };
        if (!kept.has(idOf(group.span))) leftOut.set(idOf(span), group);
        group.readings.push({ worker, row, span });
      }
    }
    return [[...kept.values()], [...leftOut.values()]];
  }

  #show() {
    [this.kept, this.#leftOut] = this.#sortAnswers();
    this.#highlighted = [];
    this.chooser.show(this.selected?.label ?? this.label);
    this.tools.none.setAttribute("aria-pressed", this.#spans?.length === 0);
    this.tools.snap.setAttribute("aria-pressed", this.snap);
    this.tools.undo.disabled = !this.#past.length;
    this.tools.redo.disabled = !this.#future.length;
    const hint = this.#spans ? "There is nothing to mark in this text." : "Choose a label above the text, then select words.";
    say(this.status, !this.text.text ? "This item has no text to mark." : this.#all.length ? "" : hint);
    this.list.replaceChildren(...this.#groups.map((group) => this.#row(group)));
    this.draw();
  }

  get #groups() {
    return [...this.kept.map((group) => ({ ...group, kept: true })), ...this.#leftOut].sort((a, b) => inOrder(a.span, b.span));
  }

  #sure(span) {
    const confidence = this.confidences.get(idOf(span));
    return confidence === undefined ? "" : ` · ${percent(confidence)} sure`;
  }

  #row({ span, readings, kept }) {
    const highlighting = (element, shown) => {
      const highlight = (spans) => () => ((this.#highlighted = spans), this.draw());
      return Object.assign(element, { onmouseenter: highlight([shown]), onmouseleave: highlight([]) });
    };
    const show = () => (kept ? this.#select(span === this.selected ? null : span) : this.view.reveal("highlighted"));
    const name = button(swatch(this.colours.get(span.label)), show, { class: "spans-name", "aria-pressed": span === this.selected, tabindex: "-1" });
    name.append(make("bdi", {}, this.#words(span)), make("span", { class: "muted" }, ` ${span.label}${kept ? this.#sure(span) : " · left out"}`));
    const agreeing = readings.filter((each) => idOf(each.span) === idOf(span)).map(({ worker }) => worker);
    const others = readings.filter((each) => idOf(each.span) !== idOf(span)).map(({ worker, span: theirs }) => {
      const what = [overlap(theirs, span) < 1 && `“${this.#words(theirs)}”`, theirs.label !== span.label && theirs.label].filter(Boolean);
      return highlighting(button(`${worker}: ${what.join(" ")}`, () => this.#swap(span, theirs), { title: `Use the span as ${worker} marked it` }), theirs);
    });
    const who = `${agreeing.length} of ${this.answers.length}${agreeing.length ? `: ${agreeing.join(", ")}` : ""}`;
    return make(
      "li",
      { class: kept ? "kept" : "left-out" },
      highlighting(name, span),
      kept ? button(this.context.review ? "Reject" : "Delete", () => this.#swap(span, null), { tabindex: "-1" }) : button("Accept", () => this.#swap(null, span)),
      this.answers.length ? make("div", { class: "spans-readings" }, who, ...others) : "",
    );
  }

  // The text

  draw() {
    if (!this.isEnabled) return this.view.layer.replaceChildren();
    const groups = this.#groups;
    const bars = groups.map(({ span, kept }) => ({
      span,
      colour: this.colours.get(span.label),
      kind: kept ? "kept" : "left-out",
      caption: kept ? span.label : `+ ${span.label}`,
      title: kept ? `${span.label}${this.#sure(span)}` : `Accept this as ${span.label}`,
      action: () => (kept ? this.#select(span === this.selected ? null : span) : this.#swap(null, span)),
      badge: kept && (this.context.review || span === this.selected) && { title: "Remove this span", action: () => this.#swap(span, null) },
    }));
    const lines = groups.flatMap((group) =>
      group.readings.filter(({ row }) => row < MOST_WORKER_LINES).map(({ worker, row, span }) => ({
        span, row, colour: this.colours.get(span.label), title: `${worker}: ${span.label}`,
        action: () => this.#swap(group.kept ? group.span : null, span),
      })),
    );
    const frames = { selected: this.view.draft ? null : this.selected, cursor: this.view.draft ?? this.#cursorStretch, highlighted: this.#highlighted[0] };
    this.view.draw(bars, lines, Object.entries(frames).filter(([, span]) => span).map(([kind, span]) => ({ span, kind })));
  }
}
