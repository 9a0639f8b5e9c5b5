// Where a worker answers. Only the worker's own actions replace an item that is on the screen.

import { Connection } from "./connection.js";
import { $, MODIFIER, button, digitOf, make, say, shortcutOf } from "./dom.js";
import { Feedback } from "./feedback.js";
import { Form, overlap } from "./form.js";
import { showGuidelines } from "./guidelines.js";
import { drawHeader } from "./header.js";
import { ItemView } from "./item.js";
import { MEDIA_KEYS, fetchAhead, mediaKeys, retryMedia } from "./media.js";
import { submitted } from "./queue.js";

const DOUBLE_CLICK_MS = 350;
const STOPPED = {
  revoked: "This link no longer works, so please ask the operator. All that you have entered is kept in this browser, and is sent when you open a link that works.",
  displaced: "This page is now open in another tab, which has all that you entered here.",
};
const hasKeyboard = !matchMedia("(pointer: coarse)").matches;

let shown = null; // {visit, form, fingerprints, fieldOrder, drawn}
let revisited = null;
let isPointing = false;
let since = null; // from when the shown item's time runs

const connection = new Connection({
  changed: draw,
  settled: (visit, outcome) => feedback.settled(visit, outcome),
  needed: () => [revisited ?? shown?.visit, previous(), ...(connection.queue?.unsaved.slice(0, 3) ?? [])].filter(Boolean),
});
const feedback = new Feedback(connection, draw);

function previous() {
  const behind = connection.queue?.behind.filter((visit) => !visit.practice) ?? [];
  return behind[(revisited ? behind.indexOf(revisited) : behind.length) - 1];
}

function draw() {
  const { queue, items, stopped, trouble } = connection;
  if (!trouble && !$("trouble").hidden) retryMedia();
  drawHeader(connection, shown?.visit, (visit) => revisit(visit));
  let visit = stopped ? null : (revisited ?? shown?.visit ?? queue?.ahead[0]);
  if (visit && visit !== shown?.visit) {
    if (!items.has(visit.item)) visit = null;
    else if (!submitted(visit) && !(items.get(visit.item).content && questionsOf(visit).length)) {
      queue.forget(visit); // begun in an earlier sitting, and removed from the project since
      return draw();
    } else if (!revisited && feedback.interrupts()) visit = null;
  }
  if (visit !== shown?.visit) drawVisit(visit);
  $("desk").hidden = !visit;
  $("empty").hidden = Boolean(visit);
  $("back").disabled = $("back-from-end").hidden = !previous() || Boolean(stopped);
  $("forward").hidden = !revisited || Boolean(stopped);
  $("reload").hidden = stopped !== "displaced";
  const busy = trouble ? "Waiting for the server…" : queue?.waiting.length ? "Saving…" : "";
  say($("why"), STOPPED[stopped] ?? (busy || (queue?.ahead.length ? "" : connection.why) || "Looking for items…"));
  if (visit) drawState(visit);
  else if (!stopped) feedback.interrupts();
  feedback.draw();
  fetchAhead(queue?.ahead.slice(0, 6).map(({ item }) => items.get(item)?.content ?? []) ?? []);
}

function drawState(visit) {
  const entry = submitted(visit);
  const did = entry?.skip ? `You skipped this item: ${entry.skip}.` : "You answered this item.";
  const changes = visit.draft ? "Your change is not saved yet." : "You can change that.";
  const first = visit.practice ? "Practice: this answer does not count." : visit.suggestions.length ? "This was filled in by a model. Check it." : "";
  say($("state-text"), visit.problem ? `Not saved. ${visit.problem}` : entry ? `${did} ${changes}` : first);
  $("state").hidden = $("state-text").hidden;
  $("state").classList.toggle("error", Boolean(visit.problem));
  $("discard").hidden = !(visit.problem || (entry && visit.draft));
  $("skip").disabled = visit.practice;
}

const questionsOf = (visit) => connection.setup.questions.filter(({ parts }) => overlap(parts, visit.tasks));

function drawVisit(visit) {
  shown?.form.destroy();
  shown = null;
  $("reasons").close();
  $("item").replaceChildren();
  if (!visit) return;
  const gone = [{ name: "", type: "text", text: "This item is no longer handed out to you." }];
  const { content, notes, fingerprints } = connection.items.get(visit.item);
  const item = new ItemView(content ?? gone);
  const entry = visit.draft ?? submitted(visit);
  // The offsets of an answer to an earlier version of a text would cover other words.
  const matchesContent = ({ parts, fingerprint }) => !fingerprint || fingerprint === fingerprints[parts[0]];
  const answers = (entry?.answers ?? visit.suggestions).filter(matchesContent);
  const retainedAnswers = visit.retainedAnswers?.filter(matchesContent);
  const form = new Form({ questions: questionsOf(visit), item, answers, retainedAnswers, changed: edited, done: answered });
  const comparedNames = item.content.filter((part) => part.compared).map((part) => part.name);
  shown = { visit, form, fingerprints, fieldOrder: comparedNames.length ? comparedNames : undefined, drawn: performance.now() };
  since = document.hidden ? null : shown.drawn;
  form.onselect = ({ field, absent }) => {
    const own = [field.keys, "Enter next", absent && `${MODIFIER}+N not applicable`, ...mediaKeys(item.content, MODIFIER)];
    const always = ["B back", "S skip", "C comment", "G guidelines"].map((key) => `${MODIFIER}+${key}`);
    say($("keys"), [...own, ...always].filter(Boolean).join(" · "));
  };
  $("desk").hidden = false;
  $("desk").classList.toggle("wide-item", item.content.some((part) => part.beside) || Boolean(item.element.querySelector(".grows")));
  $("item").append(item.element);
  $("fields").replaceChildren(form.element);
  $("item").scrollTop = $("fields").scrollTop = 0;
  $("comment").value = entry?.comment ?? "";
  say($("note"), (notes ?? []).map((note) => `From the operator: ${note}`).join("\n"));
  say($("problem"), "");
  $("announcer").textContent = item.content.map((part) => `${part.title ?? part.name}: ${part.text?.slice(0, 500) ?? part.type}`).join(". ");
  scrollTo(0, 0);
  const [first] = form.asked;
  if (first && hasKeyboard) form.goTo(first, false); // a phone's keyboard would cover the item
  else if (first) form.select(first);
}

function countTime() {
  if (shown && since !== null) shown.visit.seconds += (performance.now() - since) / 1000;
  since = document.hidden ? null : performance.now();
}

const addItemState = (answer) => ({ ...answer, fingerprint: shown.fingerprints[answer.parts[0]], fieldOrder: shown.fieldOrder });

/** What is on the screen. A skipped item stays skipped until a question is answered. */
function entered() {
  const answers = shown.form.answers().map(addItemState);
  return { answers, comment: $("comment").value.trim(), skip: answers.length ? null : (submitted(shown.visit)?.skip ?? null) };
}

const isComplete = () => entered().skip !== null || !shown.form.unfinished();

function edited() {
  if (!shown) return;
  countTime();
  connection.queue.edit(shown.visit, entered(), shown.form.getRetainedAnswers().map(addItemState));
  say($("problem"), "");
  draw();
}

function answered(row) {
  const { form } = shown;
  const next = form.asked[form.asked.indexOf(row) + 1];
  if (form.rows.length === 1) goOn();
  else if (hasKeyboard) form.goTo(next ?? row, !isPointing); // scrolling would move what the next click aims at
  else form.select(next ?? row);
}

function submit(entry) {
  countTime();
  connection.queue.submit(shown.visit, entry);
  connection.wake();
}

function finish(entry) {
  submit(entry);
  revisited = null;
  drawVisit(null);
  draw();
}

function goOn() {
  if (!shown) return;
  if (isComplete()) return finish(entered());
  const { form } = shown;
  const row = form.unfinished();
  const fault = row.field.fault?.() ?? "";
  say(row.problem, fault);
  say($("problem"), !fault && (row === form.current || !hasKeyboard) ? `'${row.question.title}' needs an answer, or skip the item.` : "");
  form.goTo(row);
}

/** A finished correction is saved on leaving it; an unfinished one is kept, and the header says so. */
function revisit(visit) {
  if (!visit || connection.stopped) return;
  countTime();
  if (shown && shown.visit !== visit && submitted(shown.visit) && shown.visit.draft && isComplete()) submit(entered());
  revisited = visit;
  connection.wake(); // for the content of the one before it
  draw();
}

function discard() {
  connection.queue.discard(shown.visit);
  if (!submitted(shown.visit)) revisited = null;
  drawVisit(null);
  connection.wake();
  draw();
}

function askWhy() {
  const reasons = connection.setup.reasons.map((skip, k) => {
    const choice = button(skip, () => finish({ ...entered(), answers: [], skip }));
    choice.append(make("kbd", { "aria-hidden": true }, `${k + 1}`));
    return choice;
  });
  $("reason-list").replaceChildren(...reasons);
  $("reasons").showModal();
}

const SHORTCUTS = {
  ...MEDIA_KEYS,
  b: () => revisit(previous()),
  s: () => shown && $("skip").click(),
  c: () => $("comment").focus(),
  g: () => $("guide").hidden || $("guide").click(),
};

function actionFor(event) {
  const dialog = document.querySelector("dialog[open]");
  if (dialog === $("reasons")) return $("reason-list").children[digitOf(event) - 1]?.onclick;
  if (dialog) return shortcutOf(event) === "g" && (() => dialog.close());
  if (SHORTCUTS[shortcutOf(event)]) return SHORTCUTS[shortcutOf(event)];
  const pressesButton = ["Enter", " "].includes(event.key) && event.target.matches?.("button, a, summary");
  if (pressesButton || !shown) return null;
  if (shown.form.key(event)) return () => {};
  if (event.key === "Enter" && !event.shiftKey) return goOn;
  const direction = { PageUp: -1, PageDown: 1 }[event.key];
  const scrolls = $("item").scrollHeight > $("item").clientHeight;
  return direction && scrolls && (() => $("item").scrollBy(0, 0.9 * direction * $("item").clientHeight));
}

addEventListener("pointerdown", () => (isPointing = true), true);
addEventListener("keydown", (event) => {
  isPointing = false;
  const action = !event.isComposing && !event.defaultPrevented && actionFor(event);
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});

// The second click of a double click must not answer the next item.
$("form").addEventListener("click", (event) => {
  if (event.detail < 2 || performance.now() - shown.drawn > DOUBLE_CLICK_MS) return;
  event.preventDefault();
  event.stopPropagation();
}, true);

addEventListener("beforeunload", (event) => !connection.stopped && connection.queue?.unsaved.length && event.preventDefault());
document.addEventListener("visibilitychange", countTime);
$("comment").oninput = edited;
$("next").onclick = goOn;
$("back").onclick = $("back-from-end").onclick = SHORTCUTS.b;
$("forward").onclick = () => {
  revisited = null;
  draw();
};
$("skip").onclick = askWhy;
$("discard").onclick = discard;
$("keep").onclick = () => $("reasons").close();
$("guide").onclick = () => showGuidelines(connection.setup);
$("reload").onclick = () => location.reload();
if (!document.documentElement.classList.contains("too-old")) connection.run();
