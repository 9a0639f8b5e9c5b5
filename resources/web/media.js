// Pictures, sound and video.

import { button, make } from "./dom.js";

const NOUNS = { image: "picture", audio: "sound", video: "video" };
let speed = 1;

export function showMedia(part) {
  const title = part.title ?? part.name;
  const media =
    part.type === "image"
      ? make("img", { src: part.url, alt: title })
      : make(part.type, { src: part.url, controls: "", playsinline: "", "aria-label": title });
  if (part.type === "image") media.onclick = () => enlarge(part.url);
  else media.defaultPlaybackRate = media.playbackRate = speed;
  const failed = () => {
    const note = make("p", { class: "error" }, `This ${NOUNS[part.type]} cannot be shown. `);
    note.append(button("Try again", () => note.replaceWith(showMedia(part)), { class: "again" }));
    if (part.type !== "image") note.append(" ", make("a", { href: part.url, download: "" }, "Open it in this computer's player"));
    media.replaceWith(note);
  };
  media.onerror = failed;
  // A browser that lacks a video's codec may play its sound alone.
  media.onloadedmetadata = () => part.type === "video" && !media.videoWidth && failed();
  return media;
}

export function retryMedia() {
  for (const again of document.querySelectorAll(".item .again")) again.click();
}

let fetched = new Map();

export function fetchAhead(contents) {
  const wanted = contents.flat().filter((part) => part.type === "image").map((part) => part.url);
  fetched = new Map(wanted.map((src) => [src, fetched.get(src) ?? make("img", { src })]));
}

const players = () => [...document.querySelectorAll(".item :is(audio, video)")];
const withPlayer = (action) => () => {
  const player = players().find((each) => !each.paused) ?? players()[0];
  if (player) action(player);
};
const changeSpeed = (step) => withPlayer((player) => (speed = player.playbackRate = Math.min(Math.max(player.playbackRate + step, 0.25), 3)));

/** By the character that goes with the modifier key. */
export const MEDIA_KEYS = {
  z: () => document.querySelector(".item .shown img")?.click(),
  p: withPlayer((player) => (player.paused ? player.play().catch(() => {}) : player.pause())),
  r: withPlayer((player) => (player.currentTime -= 3)),
  ",": changeSpeed(-0.25),
  ".": changeSpeed(0.25),
};

export function mediaKeys(content, modifier) {
  const has = (...types) => content.some((part) => types.includes(part.type));
  return [
    has("image") && `${modifier}+Z zoom`,
    has("audio", "video") && `${modifier}+P play · ${modifier}+R rewind · ${modifier}+comma slower · ${modifier}+full stop faster`,
  ];
}

function enlarge(src) {
  let zoom = 1;
  const zoomBy = (factor) => {
    const x = (view.scrollLeft + view.clientWidth / 2) / view.scrollWidth;
    const y = (view.scrollTop + view.clientHeight / 2) / view.scrollHeight;
    zoom = Math.min(Math.max(zoom * factor, 1), 16);
    view.style.setProperty("--zoom", zoom);
    view.scrollTo(x * view.scrollWidth - view.clientWidth / 2, y * view.scrollHeight - view.clientHeight / 2);
  };
  const picture = Object.assign(make("img", { src, alt: "The picture, enlarged" }), { onclick: () => zoomBy(1.5) });
  const view = make("div", { class: "zoom-view", tabindex: -1 }, picture);
  const tools = make(
    "div",
    { class: "zoom-tools" },
    button("−", () => zoomBy(1 / 1.5), { "aria-label": "Zoom out" }),
    button("+", () => zoomBy(1.5), { "aria-label": "Zoom in" }),
    button("Close", () => dialog.close()),
  );
  const dialog = document.body.appendChild(make("dialog", { id: "zoom", "aria-label": "Picture" }, tools, view));
  dialog.onkeydown = (event) => zoomBy({ "+": 1.5, "=": 1.5, "-": 1 / 1.5 }[event.key] ?? 1);
  dialog.onclose = () => dialog.remove();
  dialog.showModal();
  view.focus();
  zoomBy(innerWidth < 800 ? 2 : 1);
}
