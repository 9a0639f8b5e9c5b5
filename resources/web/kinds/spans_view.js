// Draws spans over their text, and turns the mouse and fingers into stretches of it.

import { make } from "../dom.js";

const ROW = 15; // pixels under a line for each span of a pile
const WORKER_ROW = 4;
const MOST_ROWS = 6;
const LEAST_DRAG = 8;
const SIDE_MARGIN = 40; // pixels left and right of the view in which a drag may start
const DOUBLE_TAP_MS = 400;

/** Gives each span the first row that is free all along it. They must be sorted by start. */
function inRows(spans) {
  const ends = [];
  return spans.map((span) => {
    const free = ends.findIndex((end) => end <= span.start);
    const row = Math.min(free < 0 ? ends.length : free, MOST_ROWS - 1);
    ends[row] = span.end;
    return row;
  });
}

export class SpanView {
  #rows = 1; // it never shrinks, or lines would move under the pointer
  #drag = null;
  #markingClick = null; // the previous pointerup event, if it marked a word

  /** `field` has `snap`, `selected`, `isEnabled`, `mark(stretch)`, `replaceLatest(stretch)`, `pick(stretch, extend)`,
   * `adjust(stretch)`, `focus()` and `draw()`. */
  constructor(text, field) {
    Object.assign(this, { text, field, layer: make("div", { class: "spans-layer", "aria-hidden": "true" }) });
    this.element = make("div", { class: "spans-view" }, text.element, this.layer);
    this.stop = new AbortController();
    const listeners = { pointerdown: this.#press, mousedown: this.#countClicks, pointermove: this.#move, pointerup: this.#release, pointercancel: this.#cancel };
    for (const [type, listener] of Object.entries(listeners)) document.addEventListener(type, listener.bind(this), { signal: this.stop.signal });
    this.observer = new ResizeObserver(() => requestAnimationFrame(() => field.draw()));
    this.observer.observe(this.element);
  }

  destroy() {
    this.stop.abort();
    this.observer.disconnect();
  }

  /** What a finger or a handle is being dragged over. */
  get draft() {
    return this.#drag?.stretch ?? null;
  }

  // A mouse selects as it does in any text. A finger cannot, so its drag along a line is followed here.
  #press(event) {
    const edge = this.layer.contains(event.target) && event.target.dataset.edge;
    const isInMargin = this.#isInMargin(event);
    if (event.button || !event.isPrimary || !this.field.isEnabled) return;
    if (!edge && !isInMargin && event.target !== this.text.element) return;
    if (event.ctrlKey || event.metaKey) return; // an ordinary selection, to copy
    const { snap, selected } = this.field;
    const anchor = edge ? this.text.next(selected[edge === "start" ? "end" : "start"], edge === "start" ? -1 : 1, false) : this.text.unitAt(event, snap);
    const byBrowser = !edge && event.pointerType === "mouse";
    // A handle hangs below its line.
    const lift = edge ? event.clientY - Number(event.target.dataset.middle) - this.element.getBoundingClientRect().y : 0;
    this.#drag = { edge, anchor, byBrowser, lift, x: event.clientX, y: event.clientY, moved: false };
    const previous = this.#markingClick;
    if (previous && !edge && !byBrowser) {
      const distance = Math.hypot(event.clientX - previous.clientX, event.clientY - previous.clientY);
      this.#drag.isRepeat = event.timeStamp - previous.timeStamp < DOUBLE_TAP_MS && distance < LEAST_DRAG;
    }
    const startOffset = isInMargin ? this.text.placeAt(event) : null;
    if (startOffset !== null) this.#drag.anchor = { start: startOffset, end: startOffset };
    if (edge) event.preventDefault();
    if (!byBrowser) this.element.setPointerCapture(event.pointerId);
  }

  /** Whether `event` hit the empty area beside the text: the padding of the view or of an ancestor, but no scrollbar. */
  #isInMargin({ target, clientX, clientY, offsetX }) {
    if (!target.contains(this.element) || offsetX >= target.clientWidth) return false;
    const { left, right, top, bottom } = this.element.getBoundingClientRect();
    return clientX > left - SIDE_MARGIN && clientX < right + SIDE_MARGIN && clientY >= top && clientY <= bottom;
  }

  // Only a mouse event has the click count, which follows the system's double-click interval.
  #countClicks(event) {
    if (this.#drag?.byBrowser) this.#drag.isRepeat = event.detail > 1 && Boolean(this.#markingClick);
  }

  #move(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    drag.moved ||= Math.hypot(event.clientX - drag.x, event.clientY - drag.y) > (drag.byBrowser ? 3 : LEAST_DRAG);
    if (!drag.moved) return;
    this.element.classList.add("dragging");
    if (drag.byBrowser) return;
    const place = this.text.placeAt({ clientX: event.clientX, clientY: event.clientY - drag.lift });
    if (place === null) return;
    drag.anchor ??= { start: place, end: place };
    drag.stretch = this.text.stretch(Math.min(place, drag.anchor.start), Math.max(place, drag.anchor.end), this.field.snap);
    this.field.draw();
  }

  #release(event) {
    const drag = this.#drag;
    if (!drag || !event.isPrimary) return;
    this.#cancel();
    const stretch = drag.byBrowser ? drag.moved && this.text.selected(this.field.snap) : drag.stretch;
    // After a long press, a finger's selection is the browser's, and waits for a label.
    if (!drag.byBrowser && !drag.moved && this.text.selected(false)) return;
    getSelection().removeAllRanges();
    this.#markingClick = null;
    if (drag.edge) this.field.adjust(stretch ?? this.field.selected);
    else if (drag.isRepeat && !event.shiftKey) {
      // A double click marks the word without selecting it, so that the next label does not relabel it.
      const range = stretch || this.text.unitAt(event, true);
      if (range) this.field.replaceLatest(range);
      this.#markingClick = event;
    } else if (stretch && !event.shiftKey) this.field.mark(stretch);
    else if (this.field.pick(this.text.unitAt(event, this.field.snap), event.shiftKey)) this.#markingClick = event;
    this.field.focus();
  }

  #cancel() {
    const drawn = this.#drag?.stretch;
    this.#drag = null;
    this.element.classList.remove("dragging");
    if (drawn) this.field.draw();
  }

  /**
   * @param {{span, colour, kind: string, caption: string, title: string, action, badge}[]} bars Sorted by start.
   * @param {{span, colour, row: number, title: string, action}[]} lines Workers' spans.
   * @param {{span, kind: string}[]} frames
   */
  draw(bars, lines, frames) {
    if (!this.element.isConnected) return;
    const rows = inRows(bars.map(({ span }) => span));
    this.#rows = Math.max(this.#rows, ...rows.map((row) => row + 1));
    const above = lines.reduce((most, { row }) => Math.max(most, row + 1), 0) * WORKER_ROW;
    this.element.style.setProperty("--room", `${above + this.#rows * ROW}px`);
    const origin = this.element.getBoundingClientRect();
    const shapes = [];
    const put = (kind, { x, y, width, height }, { colour, title, action } = {}, text = "") => {
      const shape = make("div", { class: kind, ...(title && { title }) }, text);
      const sides = { left: x - origin.x, top: y - origin.y, width, height };
      for (const [side, pixels] of Object.entries(sides)) shape.style[side] = `${pixels}px`;
      if (colour) shape.style.setProperty("--colour", colour);
      shapes.push(Object.assign(shape, { onclick: action && (() => (action(), this.field.focus())) }));
      return shape;
    };
    bars.forEach((bar, k) => {
      const boxes = this.text.rectangles(bar.span);
      for (const box of boxes) {
        if (bar.kind !== "left-out") put("fill", box, { colour: bar.colour });
        put(`bar ${bar.kind}`, { x: box.x, y: box.bottom + above + rows[k] * ROW, width: box.width, height: ROW - 1 }, bar, bar.caption);
      }
      const last = boxes.at(-1);
      if (bar.badge && last) put("badge", { x: last.right - 8, y: last.y - 9, width: 16, height: 16 }, bar.badge, "×");
    });
    for (const line of lines) {
      for (const { x, bottom, width } of this.text.rectangles(line.span)) put("line", { x, y: bottom + line.row * WORKER_ROW, width, height: WORKER_ROW }, line);
    }
    for (const { span, kind } of frames) {
      for (const box of this.text.rectangles(span)) put(`frame ${kind}`, box);
      for (const edge of kind === "selected" ? ["start", "end"] : []) {
        const { x, box } = this.#edge(span, edge);
        if (box) Object.assign(put("handle", { x: x - 12, y: box.bottom - 6, width: 24, height: 24 }).dataset, { edge, middle: box.y + box.height / 2 - origin.y });
      }
    }
    this.layer.replaceChildren(...shapes);
  }

  /** Where a span's start or end is on the screen, whichever way its letters run. */
  #edge(span, edge) {
    const character = this.text.next(span[edge], edge === "start" ? 1 : -1, false) ?? span;
    const [box] = this.text.rectangles(character);
    const leftward = /^[\p{sc=Hebrew}\p{sc=Arabic}\p{sc=Syriac}\p{sc=Thaana}]/u.test(this.text.text.slice(character.start, character.end));
    return { box, x: (edge === "start") === leftward ? box?.right : box?.left };
  }

  reveal(kind) {
    this.layer.querySelector(`.frame.${kind}`)?.scrollIntoView({ block: "nearest" });
  }
}
