// The field of the kind boxes: draw on the picture, or in review correct the merge of the workers' boxes.

import { counted, labelFor, make, percent, say } from "../dom.js";
import { area, between, contains, edgesAt, groups, moved, resized, sameBox } from "./boxes_geometry.js";
import { PictureView, svg } from "./boxes_view.js";
import { labelChooser, swatch } from "./label_chooser.js";

export const styleSheet = "boxes.css";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_STEP = 1.5;
const LEAST_SIDE = 3; // screen pixels; a thinner box is a slip of the hand
const LETTER_WIDTH = 6.5; // screen pixels, in a box's caption

const replaceAt = (boxes, index, replacement) => boxes.map((box, boxIndex) => (boxIndex === index ? replacement : box));

export function createField(context) {
  const { field } = context.spec;
  const pictures = context.content.filter(({ name, type }) => type === "image" && (!field || name === field));
  const picture = pictures.find(({ converted }) => !converted) ?? pictures[0]; // as `marked_field` chooses
  if (picture) return new BoxField(context, picture);
  const why = `This item has no picture${field ? ` called “${field}”` : ""} to draw on.`;
  let value = null;
  return { element: make("p", { class: "error", tabindex: "0" }, why), get: () => value, set: (given) => (value = given) };
}

function button(text, action, attributes = {}) {
  return Object.assign(make("button", { type: "button", tabindex: "-1", ...attributes }, ...[text].flat()), { onclick: action });
}

class BoxField {
  keys = "Drag draws · click or [ ] selects · arrows move · Ctrl+Z undo · wheel zooms · right-drag pans";
  #value = null; // never changed in place, so that undo can keep it
  #draft = null; // the boxes during a drag
  #selected = -1;
  #past = [];
  #future = [];
  #hiddenWorkers = new Set();
  #groups = [];
  #isEnabled = true;

  constructor(context, picture) {
    this.context = context;
    this.label = context.labels[0]?.name;
    this.colours = new Map(context.labels.map(({ name, colour }) => [name, colour]));
    this.answers = context.review?.answers.filter(({ value }) => Array.isArray(value)) ?? [];
    this.merged = Array.isArray(context.review?.merged) ? context.review.merged : [];
    this.view = new PictureView(picture.url, context.title, this);
    const zoom = make(
      "div",
      { class: "boxes-zoom" },
      button("−", () => this.view.zoomBy(1 / ZOOM_STEP), { "aria-label": "Zoom out" }),
      button("+", () => this.view.zoomBy(ZOOM_STEP), { "aria-label": "Zoom in" }),
      button("Fit", () => this.view.fit()),
    );
    context.takeOver(picture.name).append(make("div", { class: "boxes-stage" }, this.view.element, zoom));
    this.tools = {
      none: button("No boxes", () => this.#sayNone(), { tabindex: "0" }),
      add: button("Add a box", () => this.#addInMiddle(), { tabindex: "0" }),
      undo: button("Undo", () => this.#step(this.#past, this.#future)),
      redo: button("Redo", () => this.#step(this.#future, this.#past)),
    };
    this.chooser = labelChooser(context, (label) => this.#choose(label));
    this.status = make("p", { class: "boxes-status", role: "status" });
    this.list = make("ol", { class: "boxes-list" });
    const tools = make("div", { class: "boxes-row" }, ...Object.values(this.tools));
    this.element = make("div", { class: "boxes" }, this.chooser, tools, ...this.#workerSwitches(), this.status, this.list);
    // The clicked button may be replaced or disabled, or may move the focus to the next question.
    this.element.addEventListener("click", () => this.focus(), true);
    this.element.addEventListener("click", () => document.activeElement.matches("body, :disabled") && this.focus());
  }

  get = () => this.#value;
  focus = () => this.element.contains(document.activeElement) && !document.activeElement.disabled || this.chooser.focus({ preventScroll: true });
  destroy = () => this.view.observer.disconnect();

  set(value) {
    [this.#past, this.#future, this.#selected] = [[], [], -1];
    this.#value = Array.isArray(value) ? value : null;
    this.#show();
  }

  setEnabled(isEnabled) {
    this.#isEnabled = isEnabled;
    this.view.cancel();
    this.draw();
  }

  get #boxes() {
    return this.#draft ?? this.#value ?? [];
  }

  // Changes

  #change(value, selected = this.#selected) {
    [this.#draft, this.#selected] = [null, selected];
    if (JSON.stringify(value) === JSON.stringify(this.#value)) return this.#show();
    this.#past.push(this.#value);
    this.#future = [];
    this.#commit(value);
  }

  #commit(value) {
    this.#value = value;
    this.#show();
    this.context.changed();
  }

  #step(from, to) {
    if (!from.length) return;
    to.push(this.#value);
    this.#selected = -1;
    this.#commit(from.pop());
  }

  #add(box, select = false) {
    const boxes = this.#value ?? [];
    if (boxes.length < this.context.spec.most) return this.#change([...boxes, box], select ? boxes.length : -1);
    this.#change(this.#value);
    say(this.status, `An answer can have at most ${this.context.spec.most.toLocaleString("en")} boxes.`);
  }

  #addInMiddle() {
    if (!this.view.size) return;
    const { x, y } = this.view.middle;
    const [a, b] = [-40, 40].map((by) => this.view.toPicture({ x: x + by, y: y + by }));
    this.#add({ ...between(a, b, this.view.size), label: this.label }, true);
  }

  #remove(index) {
    const rest = this.#value.filter((_, boxIndex) => boxIndex !== index);
    // A worker who deletes their only box has not yet said that there is none.
    this.#change(rest.length || this.context.review ? rest : null, -1);
  }

  #replace(index, box) {
    this.#change(replaceAt(this.#value, index, box));
  }

  #sayNone() {
    const hadBoxes = this.#boxes.length > 0;
    this.#change([], -1);
    if (hadBoxes) return;
    this.context.changed(); // clears "Not applicable" even if the value was already []
    this.context.done();
  }

  #choose(label) {
    this.label = label;
    if (this.#selected < 0) this.#show();
    else this.#replace(this.#selected, { ...this.#value[this.#selected], label });
  }

  #select(index) {
    this.#change(this.#value, index);
    if (index < 0) return;
    this.view.reveal(this.#value[index]);
    this.list.children[index].scrollIntoView({ block: "nearest", container: "nearest" });
  }

  // Pointers and keys

  /** What a drag from this point takes hold of. In review, any box can be resized without selecting it. */
  #grip(point, reach) {
    const others = this.context.review ? this.#boxes.keys() : [];
    for (const index of [this.#selected, ...others].filter((each) => each >= 0)) {
      const edges = edgesAt(this.#boxes[index], point, reach);
      if (edges || (index === this.#selected && contains(this.#boxes[index], point))) return { index, edges };
    }
    return null;
  }

  cursor(point, reach) {
    if (!this.#isEnabled) return "default";
    const grip = this.#grip(point, reach);
    return !grip ? "crosshair" : grip.edges ? `${grip.edges}-resize` : "move";
  }

  press(start, reach, target) {
    if (!this.#isEnabled) return null;
    const [grip, before, size] = [this.#grip(start, reach), this.#boxes, this.view.size];
    const badge = target.closest(".badge");
    this.focus();
    const drag = (point) => {
      const [dx, dy] = [point.x - start.x, point.y - start.y];
      const box = before[grip?.index];
      if (!grip) this.#draft = [...before, { ...between(start, point, size), label: this.label }];
      else this.#draft = replaceAt(before, grip.index, grip.edges ? resized(box, grip.edges, dx, dy, size) : moved(box, dx, dy, size));
      this.#selected = grip?.index ?? -1;
      this.draw();
    };
    const cancel = () => this.#change(this.#value);
    const end = () => {
      const drawn = this.#draft.at(-1);
      if (grip) this.#change(this.#draft);
      else if (Math.min(drawn.width, drawn.height) * this.view.scale >= LEAST_SIDE && area(drawn) > 0) this.#add(drawn);
      else cancel();
    };
    return { drag, end, cancel, click: () => (badge ? badge.action() : this.#selectAt(start, reach)) };
  }

  /** The smallest box under the point; each further click takes the next larger, and then none. */
  #selectAt(point, reach) {
    const boxes = this.#boxes;
    const under = [...boxes.keys()].filter((index) => contains(boxes[index], point, reach));
    under.sort((a, b) => area(boxes[a]) - area(boxes[b]));
    this.#select(under[under.indexOf(this.#selected) + 1] ?? -1);
  }

  key(event) {
    const action = this.#actionOf(event);
    if (action && !this.view.cancel()) action();
    return Boolean(action);
  }

  #actionOf(event) {
    const [key, index, count] = [event.key.toLowerCase(), this.#selected, this.#boxes.length];
    if (event.target instanceof HTMLSelectElement && !event.ctrlKey && !event.metaKey && key !== "delete") return null;
    if (key === "[" || key === "]") {
      // Many keyboards need AltGr for these.
      return count && (() => this.#select(key === "]" ? (index + 1) % count : (index > 0 ? index : count) - 1));
    }
    if (event.altKey) return null;
    if (event.ctrlKey || event.metaKey) {
      const letter = /^[a-z]$/.test(key) ? key : event.code.replace("Key", "").toLowerCase();
      const tool = { y: this.tools.redo, z: event.shiftKey ? this.tools.redo : this.tools.undo }[letter];
      return tool && !tool.disabled && tool.onclick; // with nothing to undo here, the key is the window's
    }
    const label = labelFor(event, this.context.labels);
    const zoom = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP }[key];
    if (zoom && label?.key !== key) return () => this.view.zoomBy(zoom);
    if (label) return () => this.#choose(label.name);
    if (ARROWS[event.key] && this.view.size) return () => this.#nudge(...ARROWS[event.key], event.shiftKey, event.repeat);
    if (key === "escape") return (index >= 0 || this.#draft) && (() => this.#select(-1));
    return index >= 0 && (key === "delete" || key === "backspace") && (() => this.#remove(index));
  }

  #nudge(across, down, resize, held) {
    if (this.#selected < 0) return this.view.panBy(-60 * across, -60 * down);
    const step = Math.max(1, Math.round((held ? 5 : 1) / this.view.scale));
    const [box, dx, dy, size] = [this.#value[this.#selected], across * step, down * step, this.view.size];
    this.#replace(this.#selected, resize ? resized(box, "se", dx, dy, size) : moved(box, dx, dy, size));
  }

  // The panel

  #workerSwitches() {
    const switches = this.answers.map(({ worker, value }) => {
      const control = button(worker, () => {
        if (!this.#hiddenWorkers.delete(worker)) this.#hiddenWorkers.add(worker);
        control.setAttribute("aria-checked", !this.#hiddenWorkers.has(worker));
        this.draw();
      }, { role: "switch", "aria-checked": "true", title: "Show or hide this worker's boxes" });
      return this.#highlighting(control, value);
    });
    return switches.length ? [make("div", { class: "boxes-drawn" }, "Shown:", ...switches)] : [];
  }

  /** While the pointer is on the element, these boxes stand out on the picture. */
  #highlighting(element, boxes) {
    const highlight = (these) => (event) => {
      this.highlighted = event.pointerType === "touch" ? [] : these;
      this.draw();
    };
    return Object.assign(element, { onpointerenter: highlight(boxes), onpointerleave: highlight([]) });
  }

  #show() {
    const boxes = this.#boxes;
    // The merge comes first, so that a rejected box is offered again as it was merged.
    this.#groups = groups(boxes, [{ worker: null, value: this.merged }, ...this.answers]);
    this.highlighted = [];
    this.chooser.show(boxes[this.#selected]?.label ?? this.label);
    this.tools.none.setAttribute("aria-pressed", this.#value?.length === 0);
    this.tools.undo.disabled = !this.#past.length;
    this.tools.redo.disabled = !this.#future.length;
    const hint = this.#value ? "There is nothing to box in this picture." : "Drag on the picture to draw a box.";
    say(this.status, boxes.length ? "" : hint);
    this.list.replaceChildren(...this.#groups.map((group, index) => this.#row(group, index, index < boxes.length)));
    this.draw();
  }

  #row({ box, drawn }, index, kept) {
    const confidence = this.context.review?.confidences?.[this.merged.findIndex((each) => sameBox(each, box))];
    const sure = confidence === undefined ? "" : ` · ${percent(confidence)} sure`;
    const name = [swatch(this.colours.get(box.label)), kept ? `${index + 1}. ${box.label}${sure}` : `${box.label} · left out`];
    const take = (chosen) => (kept ? this.#replace(index, chosen) : this.#add(chosen));
    const theirs = drawn.filter(({ worker }) => worker !== null).map(({ worker, box: their }) => {
      const text = their.label === box.label ? worker : `${worker} (${their.label})`;
      return this.#highlighting(button(text, () => take(their), { title: `Use the box as ${worker} drew it` }), [their]);
    });
    const select = () => (kept ? this.#select(index === this.#selected ? -1 : index) : this.view.reveal(box));
    return make(
      "li",
      { class: kept ? "kept" : "left-out" },
      this.#highlighting(button(name, select, { class: "boxes-name", "aria-pressed": index === this.#selected }), [box]),
      kept
        ? button(this.context.review ? "Reject" : "Delete", () => this.#remove(index))
        : button("Accept", () => this.#add(box), { tabindex: "0" }),
      theirs.length ? make("div", { class: "boxes-drawn" }, `${theirs.length} of ${counted(this.answers.length, "worker")}:`, ...theirs) : "",
    );
  }

  // The picture

  draw() {
    if (!this.view.size || !this.#isEnabled) return this.view.layer.replaceChildren();
    const { review } = this.context;
    const shape = (box, kind) => svg("rect", { ...this.view.toScreen(box), class: kind, stroke: this.colours.get(box.label) });
    const theirs = this.answers.filter(({ worker }) => !this.#hiddenWorkers.has(worker)).flatMap(({ value }) => value);
    const leftOut = this.#draft ? [] : this.#groups.slice(this.#boxes.length).map(({ box }) => box);
    const badges = [
      ...this.#boxes.map((box, index) => (review || index === this.#selected) && !this.#draft && this.#badge(box, "×", () => this.#remove(index))),
      ...leftOut.map((box) => this.#badge(box, "+", () => this.#add(box))),
    ];
    this.view.layer.replaceChildren(
      ...theirs.map((box) => shape(box, "theirs")),
      ...this.#boxes.flatMap((box, index) => [shape(box, "halo"), shape(box, "box"), ...this.#caption(box, index)]),
      ...this.highlighted.map((box) => shape(box, "highlighted")),
      ...(this.#selected < 0 ? [] : this.#handles(this.#boxes[this.#selected])),
      ...badges.filter(Boolean),
    );
  }

  #caption(box, index) {
    const { x, y, width } = this.view.toScreen(box);
    const named = this.context.labels.length > 1 && (width > LETTER_WIDTH * (box.label.length + 2) || index === this.#selected);
    const text = `${index + 1}${named ? ` ${box.label}` : ""}`;
    const tag = { x: x - 1, y: y > 16 ? y - 16 : y, width: LETTER_WIDTH * text.length + 6, height: 16 };
    return [
      svg("rect", { ...tag, class: "tag", stroke: this.colours.get(box.label) }),
      svg("text", { x: tag.x + 3, y: tag.y + 12, class: "caption", textLength: tag.width - 6 }, text),
    ];
  }

  #handles(box) {
    const { x, y, width, height } = this.view.toScreen(box);
    const places = [[0, 0], [0.5, 0], [1, 0], [0, 0.5], [1, 0.5], [0, 1], [0.5, 1], [1, 1]];
    return places.map(([across, down]) => svg("circle", { cx: x + across * width, cy: y + down * height, r: 4, class: "handle" }));
  }

  /** A button beside the box's upper right corner, clear of its handle. */
  #badge(box, sign, action) {
    const { x, y, width } = this.view.toScreen(box);
    const right = x + width > 2 * this.view.middle.x ? x + width : Math.min(x + width + 13, 2 * this.view.middle.x - 10);
    const place = { class: `badge ${sign === "+" ? "accept" : "reject"}`, transform: `translate(${right} ${y < 0 ? y : Math.max(y - 13, 10)})` };
    return Object.assign(svg("g", place, svg("circle", { r: 10 }), svg("text", {}, sign)), { action });
  }
}
