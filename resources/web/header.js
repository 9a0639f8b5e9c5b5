// The top of the page: what is saved, how far the worker has come, and the theme.

import { $, counted, say } from "./dom.js";
import { hasGuidelines } from "./guidelines.js";

const LEAST_FOR_PACE = 3;

/** `open` shows a visit that is not saved. */
export function drawHeader({ queue, setup, worker, today, unread, trouble, stopped }, shown, open) {
  const kept = queue?.isVolatile
    ? "This browser cannot keep your answers, so leave this page open until they are saved."
    : "Your answers are kept on this device, and are sent as soon as that is possible.";
  say($("trouble"), trouble && !stopped ? `${trouble} ${kept}` : "");
  if (!queue) return;
  const unsaved = stopped === "displaced" ? [] : queue.unsaved;
  const needWorker = unsaved.filter((visit) => visit.problem || visit.draft);
  const warns = unsaved.length > 0 && Boolean(trouble || stopped || needWorker.length);
  say($("unsaved"), warns ? `${counted(unsaved.length, "item")} not saved` : "");
  const toShow = needWorker.length ? needWorker : unsaved;
  $("unsaved").onclick = () => open(toShow[(toShow.indexOf(shown) + 1) % toShow.length]);
  say($("status"), warns || stopped ? "" : unsaved.length ? "Saving…" : queue.behind.length ? "All saved" : "");
  document.title = unsaved.length ? `(${unsaved.length} not saved) T-Crowd` : "T-Crowd"; // the window reads it too

  const left = queue.ahead.length + unread;
  const done = today.items + queue.behind.filter((visit) => !visit.stored && visit.reply.skip === null && !visit.practice).length;
  const pace = today.items >= LEAST_FOR_PACE && today.seconds > 0 && ` · ${Math.round((3600 * today.items) / today.seconds).toLocaleString("en")} an hour`;
  say($("worker"), worker.name);
  say($("left"), `${counted(left, "item")} left`);
  say($("pace"), done ? `${done.toLocaleString("en")} today${pace || ""}` : "");
  Object.assign($("progress"), { max: done + left || 1, value: done });
  $("guide").hidden = !hasGuidelines(setup);
}

$("theme").hidden = document.documentElement.classList.contains("in-window"); // which has its own switch
$("theme").onclick = () => {
  const { dataset } = document.documentElement;
  dataset.theme = dataset.theme === "dark" ? "light" : "dark";
  try {
    localStorage.setItem("tcrowd theme", dataset.theme);
  } catch {
    // Storage is switched off; the theme lasts until the page is closed.
  }
};
