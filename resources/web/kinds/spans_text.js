// The text that spans are marked in. It stays one text node, so that letters join and run in their own direction as
// they would anywhere, and spans are drawn over it. Places here count UTF-16 units, as strings do.

import { make } from "../dom.js";
import { characterAt, findWords } from "./words.js";

// Names are marked without clitics. This matches a word up to the boundary: "Canada" in Canada's, "l'" in l'Europe.
const BEFORE_CLITIC_BOUNDARY = /^(?:[cdjlmnst]['’]|[DL]['’](?=\p{Ll})|(?:qu|dell|all|nell|dall|sull)['’](?!s$)|..+(?=['’]s$))/u;

/** The first index whose element passes a test that all later ones pass too. */
function firstWhere(sorted, passes) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(sorted[middle], middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

export class MarkedText {
  constructor(text) {
    this.text = text;
    this.node = document.createTextNode(text);
    this.element = make("div", { class: "text spans-text", dir: "auto" }, this.node);
    this.pairs = [...text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map(({ index }) => index);
    this.words = findWords(text, true).flatMap(([start, end]) => {
      const headLength = BEFORE_CLITIC_BOUNDARY.exec(text.slice(start, end))?.[0].length;
      return headLength ? [[start, start + headLength], [start + headLength, end]] : [[start, end]];
    });
  }

  toCodePoints = (place) => place - firstWhere(this.pairs, (pair) => pair >= place);
  toPlace = (offset) => offset + firstWhere(this.pairs, (pair, before) => pair - before >= offset);

  /** Between two places, in whole words or characters and without spaces at the ends. Null if that is nothing. */
  stretch(a, b, snap) {
    const [from, to] = [Math.min(a, b), Math.max(a, b)];
    const [first, last] = [firstWhere(this.words, ([, end]) => end > from), firstWhere(this.words, ([start]) => start >= to) - 1];
    if (from === to || first > last) return null;
    const [start, end] = [this.words[first][0], this.words[last][1]];
    if (snap) return { start, end };
    return { start: Math.max(start, characterAt(this.text, from)[0]), end: Math.min(end, characterAt(this.text, to - 1)[1]) };
  }

  /** The word or character after a place, or before it if `direction` is negative. */
  next(place, direction, snap) {
    const word = this.words[direction > 0 ? firstWhere(this.words, ([, end]) => end > place) : firstWhere(this.words, ([start]) => start >= place) - 1];
    if (!word) return null;
    const at = direction > 0 ? Math.max(place, word[0]) : Math.min(place, word[1]) - 1;
    return this.stretch(at, at + 1, snap);
  }

  /** The nearest word or character on the next line, or the one above. */
  nextLine(from, direction, snap) {
    const [here] = this.rectangles(from);
    let [best, line] = [null, null];
    for (let unit = from; (unit = this.next(direction > 0 ? unit.end : unit.start, direction, snap)); ) {
      const [box] = this.rectangles(unit);
      if (!box || !here || Math.abs(box.y - here.y) < here.height / 2) continue;
      if (Math.abs(box.y - (line ??= box.y)) > here.height / 2) break;
      if (!best || Math.abs(box.x - here.x) < best.away) best = { unit, away: Math.abs(box.x - here.x) };
    }
    return best?.unit ?? null;
  }

  /** One for each unbroken stretch of a line, in the coordinates of the screen. */
  rectangles({ start, end }) {
    const range = new Range();
    range.setStart(this.node, Math.min(start, this.text.length));
    range.setEnd(this.node, Math.min(end, this.text.length));
    const boxes = [];
    for (const box of [...range.getClientRects()].filter(({ width }) => width > 0)) {
      const last = boxes.at(-1);
      if (last && Math.abs(last.y - box.y) < 2 && Math.abs(last.right - box.x) < 1) last.width += box.width;
      else boxes.push(DOMRect.fromRect(box));
    }
    return boxes;
  }

  placeAt({ clientX, clientY: y }) {
    const { left, right } = this.element.getBoundingClientRect();
    const x = Math.min(Math.max(clientX, left + 1), right - 1); // a point beside a line maps to that end of the line
    const position = document.caretPositionFromPoint?.(x, y);
    const range = position ? null : document.caretRangeFromPoint?.(x, y);
    return (position?.offsetNode ?? range?.startContainer) === this.node ? (position?.offset ?? range.startOffset) : null;
  }

  /** The word or character under a pointer. */
  unitAt(event, snap) {
    const place = this.placeAt(event);
    if (place === null) return null;
    const under = ({ left, right, top, bottom }) => event.clientX >= left && event.clientX <= right && event.clientY >= top - 4 && event.clientY <= bottom + 4;
    return [1, -1].map((direction) => this.next(place, direction, snap)).find((unit) => unit && this.rectangles(unit).some(under)) ?? null;
  }

  /** What the browser has selected in this text, if the selection touches it. */
  selected(snap) {
    const selection = getSelection();
    const range = selection.rangeCount && !selection.isCollapsed ? selection.getRangeAt(0) : null;
    if (!range?.intersectsNode(this.node)) return null;
    const start = range.startContainer === this.node ? range.startOffset : 0;
    return this.stretch(start, range.endContainer === this.node ? range.endOffset : this.text.length, snap);
  }
}
