// The operator's view of one item, in the window. The window calls `panel.show`, and reads the console for choices.

import { $, button, make, say, shortcutOf } from "./dom.js";
import { loadFields } from "./field.js";
import { Form } from "./form.js";
import { hasGuidelines, showGuidelines } from "./guidelines.js";
import { ItemView } from "./item.js";
import { MEDIA_KEYS } from "./media.js";

const MOST_SHOWN = 120; // characters of an answer in the list
let shown = null; // {state, form, edited}
let newest = null;
let expectedRequestId = 0;

const tell = (message) => console.info(`tcrowd ${JSON.stringify(message)}`);
const asAnswer = (question, { value, notApplicable }) => ({ parts: question.parts, value, notApplicable, labels: {} });
const identity = ({ requestId, item, current, verb, content, questions }) => JSON.stringify([requestId, item, current, verb, content, questions]);

function expectRequest(requestId) {
  expectedRequestId = requestId;
  document.body.classList.toggle("pending", Boolean(shown) && shown.state.requestId !== requestId);
}

async function show(state) {
  newest = state;
  if (state) await loadFields(state.questions);
  if (state !== newest) return;
  say($("heading"), state?.heading ?? "");
  // A new estimate must not take away what the operator is in the middle of.
  const same = shown && state && identity(state) === identity(shown.state);
  if (same && (shown.edited || JSON.stringify(state.reviews) === JSON.stringify(shown.state.reviews))) return;
  const current = same ? shown.form.current?.question.title : state?.current;
  const scrolled = [document.scrollingElement, $("item"), $("fields")].map((each) => [each, same ? each.scrollTop : 0]);
  shown?.form.destroy();
  shown = null;
  $("item").hidden = !state;
  $("form").hidden = !state?.questions.length;
  if (state) draw(state, current);
  else $("item").replaceChildren();
  for (const [element, top] of scrolled) element.scrollTop = top;
  if (!same && shown?.form.current && state.current && innerWidth >= 680) shown.form.current.element.scrollIntoView({ block: "nearest" });
  expectRequest(expectedRequestId);
  tell({ drawn: state?.item ?? null, requestId: state?.requestId ?? 0 });
}

function draw(state, current) {
  const { reviews } = state;
  const item = new ItemView(state.content);
  const form = new Form({
    questions: state.questions,
    item,
    answers: state.questions.filter(({ title }) => reviews[title]).map((each) => asAnswer(each, reviews[each.title].merged)),
    showAll: Boolean(state.verb) || Object.keys(reviews).length > 0,
    review: ({ title }) =>
      reviews[title]
        ? { ...reviews[title], answers: reviews[title].answers.filter(({ value }) => value !== null), merged: reviews[title].merged.value }
        : null,
    changed: () => (shown.edited = true),
    done: (row) => state.quick && choose(row),
  });
  shown = { state, form, edited: false };
  for (const row of form.rows) {
    if (state.verb) row.heading.append(button(state.verb, () => choose(row), { "aria-label": `${state.verb} ${row.question.title}` }));
    if (reviews[row.question.title]) addReview(row, reviews[row.question.title]);
  }
  form.onselect = (row) => {
    say($("hint-text"), state.verb ? [row.field.keys, `Enter: ${state.verb.toLowerCase()}`].filter(Boolean).join(" · ") : "");
    tell({ current: row.question.title });
  };
  if (state.hidden.length) {
    const fields = state.hidden.flatMap(({ name, text }) => [make("p", { class: "name" }, name), new ItemView([{ name, text, type: "text", size: "small" }]).element]);
    item.element.append(make("details", {}, make("summary", { class: "name" }, "Hidden from workers"), ...fields));
  }
  $("item").replaceChildren(item.element);
  $("fields").replaceChildren(form.element);
  $("guide").hidden = !hasGuidelines(state);
  const row = form.rows.find(({ question }) => question.title === current) ?? form.rows[0];
  if (row && document.hasFocus()) form.goTo(row, false);
  else if (row) form.select(row);
}

function addReview(row, { verdict, answers, merged }) {
  const list = answers.map((answer) => {
    const text = answer.shown.length > MOST_SHOWN ? `${answer.shown.slice(0, MOST_SHOWN)}…` : answer.shown;
    const named = row.field.showsAnswers && answer.value !== null ? [make("b", {}, answer.worker)] : [`${answer.worker}: `, make("b", {}, text)];
    const take = button(make("span", { dir: "auto" }, ...named), () => {
      shown.form.fill(row, asAnswer(row.question, answer));
      shown.form.goTo(row, false);
      shown.edited = true;
    });
    take.title = "Use this answer";
    take.classList.toggle("differs", answer.shown !== merged.shown);
    take.append(make("small", {}, [answer.standing, answer.comment && `“${answer.comment}”`].filter(Boolean).join(" · ")));
    return take;
  });
  row.heading.after(make("p", { class: "verdict" }, verdict), make("div", { class: "answers", role: "group", "aria-label": "Answers" }, ...list));
}

function choose(row = shown?.form.current) {
  if (!row || !shown.state.verb) return;
  const fault = row.field.fault?.() || (shown.form.isAnswered(row) ? "" : "Give a value first.");
  say(row.problem, fault);
  if (fault) return;
  shown.edited = false;
  const { value, notApplicable } = shown.form.answerOf(row);
  tell({ chosen: [shown.state.item, row.question.title, value, notApplicable] });
}

addEventListener("keydown", (event) => {
  if (!shown || event.isComposing || event.defaultPrevented || document.querySelector("dialog[open]")) return;
  if (["Enter", " "].includes(event.key) && event.target.matches?.("button, a, summary")) return;
  const shortcut = { ...MEDIA_KEYS, g: () => $("guide").click() }[shortcutOf(event)];
  const action = shortcut ?? (shown.form.key(event) ? () => {} : event.key === "Enter" && !event.shiftKey && (() => choose()));
  if (!action) return;
  event.preventDefault();
  if (!event.repeat) action();
});
addEventListener("focus", () => document.activeElement === document.body && shown?.form.current && shown.form.goTo(shown.form.current, false));
$("guide").onclick = () => showGuidelines(shown.state);
window.panel = { show, choose, expectRequest };
tell({ ready: true });
