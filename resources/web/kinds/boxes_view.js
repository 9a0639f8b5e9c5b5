// A picture that can be zoomed and panned, with an SVG layer over it. It turns pointers into points of the picture.

import { make } from "../dom.js";
import { clamp } from "./boxes_geometry.js";

const MARGIN = 14; // screen pixels around the whole picture, so that a box can start outside it
const MOST_SCALE = 40;
const REACH = { mouse: 7, pen: 10, touch: 18 }; // screen pixels
const DRAG = { mouse: 3, pen: 5, touch: 8 }; // a shorter movement is a click

export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

export class PictureView {
  size = null; // the picture's, once it has loaded
  scale = 1;
  #origin = { x: 0, y: 0 }; // of the picture, on the screen
  #whole = true;
  #pointers = new Map();
  #press = null;

  /**
   * `editor` has `press(point, reach, target)`, which returns {drag(point), end(), cancel(), click()}, or null to pan;
   * `cursor(point, reach)`; and `draw()`, which fills `layer`.
   */
  constructor(url, title, editor) {
    this.editor = editor;
    this.image = make("img", { src: url, alt: "", draggable: "false" });
    this.layer = svg("svg");
    const about = { class: "boxes-view", tabindex: "-1", role: "img", "aria-label": `Picture for ${title}` };
    this.element = make("div", about, this.image, this.layer);
    this.image.onload = () => {
      this.size = { width: this.image.naturalWidth, height: this.image.naturalHeight };
      this.fit();
    };
    this.image.onerror = () => this.element.replaceChildren(make("p", { class: "error" }, "The picture cannot be shown."));
    this.observer = new ResizeObserver(() => (this.#whole ? this.fit() : this.panBy(0, 0)));
    this.observer.observe(this.element);
    this.element.onpointerdown = (event) => this.#down(event);
    this.element.onpointermove = (event) => this.#move(event);
    this.element.onpointerup = this.element.onpointercancel = (event) => this.#up(event);
    this.element.oncontextmenu = (event) => event.preventDefault();
    this.element.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
  }

  toPicture = ({ x, y }) => ({ x: (x - this.#origin.x) / this.scale, y: (y - this.#origin.y) / this.scale });

  toScreen = ({ x, y, width, height }) => ({
    x: this.#origin.x + x * this.scale,
    y: this.#origin.y + y * this.scale,
    width: width * this.scale,
    height: height * this.scale,
  });

  get middle() {
    return { x: this.element.clientWidth / 2, y: this.element.clientHeight / 2 };
  }

  get #fitting() {
    const { clientWidth, clientHeight } = this.element;
    const room = (length) => Math.max(length - 2 * MARGIN, 1);
    return Math.min(room(clientWidth) / this.size.width, room(clientHeight) / this.size.height, MOST_SCALE);
  }

  fit() {
    this.zoomBy(0);
  }

  /** The point of the picture that is at `around` on the screen stays there. */
  zoomBy(factor, around = this.middle) {
    if (!this.size) return;
    const point = this.toPicture(around);
    this.scale = clamp(this.scale * factor, this.#fitting, MOST_SCALE);
    this.#whole = this.scale === this.#fitting;
    this.#origin = { x: around.x - point.x * this.scale, y: around.y - point.y * this.scale };
    this.panBy(0, 0);
  }

  panBy(dx, dy) {
    if (!this.size) return;
    const [width, height] = [this.size.width * this.scale, this.size.height * this.scale];
    const placed = (start, length, room) =>
      length <= room - 2 * MARGIN ? (room - length) / 2 : clamp(start, room - length - MARGIN, MARGIN);
    const x = placed(this.#origin.x + dx, width, this.element.clientWidth);
    const y = placed(this.#origin.y + dy, height, this.element.clientHeight);
    this.#origin = { x, y };
    Object.assign(this.image.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
    this.editor.draw();
  }

  /** Pans to a box that is out of sight. */
  reveal(box) {
    const { x, y, width, height } = this.toScreen(box);
    const [dx, dy] = [this.middle.x - x - width / 2, this.middle.y - y - height / 2];
    if (Math.abs(dx) > this.middle.x || Math.abs(dy) > this.middle.y) this.panBy(dx, dy);
  }

  /** Drops the drag that is under way, and says whether there was one. */
  cancel() {
    const press = this.#press;
    this.#press = null;
    press?.gesture.cancel();
    return Boolean(press);
  }

  #at(event) {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  #reach = (event) => (REACH[event.pointerType] ?? REACH.mouse) / this.scale;

  #down(event) {
    if (!this.size) return;
    const at = this.#at(event);
    event.preventDefault();
    this.element.setPointerCapture(event.pointerId);
    this.#pointers.set(event.pointerId, at);
    this.cancel();
    if (this.#pointers.size === 1 && event.button === 0 && !event.shiftKey) {
      const gesture = this.editor.press(this.toPicture(at), this.#reach(event), event.target);
      this.#press = gesture && { at, gesture };
    }
  }

  #move(event) {
    const [at, last] = [this.#at(event), this.#pointers.get(event.pointerId)];
    if (!last) {
      if (this.size) this.element.style.cursor = this.editor.cursor(this.toPicture(at), this.#reach(event));
      return;
    }
    this.#pointers.set(event.pointerId, at);
    const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);
    const other = [...this.#pointers.values()].find((each) => each !== at);
    if (this.#press) {
      this.#press.dragged ||= apart(at, this.#press.at) > (DRAG[event.pointerType] ?? DRAG.mouse);
      if (this.#press.dragged) this.#press.gesture.drag(this.toPicture(at));
    } else if (other) {
      this.zoomBy((apart(at, other) || 1) / (apart(last, other) || 1), { x: (last.x + other.x) / 2, y: (last.y + other.y) / 2 });
      this.panBy((at.x - last.x) / 2, (at.y - last.y) / 2);
    } else {
      this.panBy(at.x - last.x, at.y - last.y);
    }
  }

  #up(event) {
    this.#pointers.delete(event.pointerId);
    if (event.type === "pointercancel") this.cancel();
    const press = this.#press;
    this.#press = null;
    if (press?.dragged) press.gesture.end();
    else press?.gesture.click();
  }

  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    this.zoomBy(Math.exp(-clamp(pixels * (event.ctrlKey ? 4 : 1), -200, 200) / 400), this.#at(event));
  }
}
