// A number. `readNumber` mirrors kinds/numbers/parsing.py; tests/web/numbers.json holds both to the same results.

import { make } from "../dom.js";

const LARGEST = 1e100;
const EITHER_MARK = /^[-+]?[1-9]\d{0,2}[.,]\d{3}$/;
const PLAIN = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;
const WITH_POINT = /^[-+]?[1-9]\d{0,2}([,'’\s])(?:\d{2,3}\1)*\d{3}(?:\.\d+)?(?:e[-+]?\d+)?$/i;
const WITH_COMMA = /^[-+]?(?:[1-9]\d{0,2}([.'’\s])(?:\d{3}\1)*\d{3}|\d*)(?:,\d+)?(?:e[-+]?\d+)?$/i;
const SIGNS = { $: "usd cad aud nzd sgd hkd mxn dollar dollars", "€": "eur euro euros", "£": "gbp pound pounds", "¥": "jpy cny yen", "₹": "inr" };

const narrow = (text) =>
  text
    .replace(/[！-～]/g, (wide) => String.fromCharCode(wide.charCodeAt(0) - 0xfee0))
    .replace(/[٠-٩۰-۹]/g, (digit) => digit.charCodeAt(0) % 16)
    .replaceAll("−", "-");

function withoutUnit(typed, unit) {
  const own = narrow(unit).trim().toLowerCase();
  const currencies = Object.entries(SIGNS).map(([sign, names]) => [sign, names.split(" ")]);
  const units = own ? [own] : Object.keys(SIGNS);
  for (const [sign, names] of currencies) units.push(...(own === sign ? names : names.includes(own) ? [sign] : []));
  let text = narrow(typed).trim().toLowerCase();
  for (const each of units.sort((a, b) => b.length - a.length)) {
    const sign = /^[-+]?/.exec(text)[0];
    if (text.endsWith(each) && text !== each) text = text.slice(0, -each.length).trim();
    else if (text.startsWith(sign + each) && !/^\d/.test(each)) text = sign + text.slice(sign.length + each.length).trim();
  }
  return text;
}

function toNumber(text) {
  if (!/\d/.test(text) || EITHER_MARK.test(text)) return NaN;
  if (PLAIN.test(text)) return Number(text);
  const found = WITH_POINT.exec(text);
  if (found) return Number(text.replaceAll(found[1], ""));
  const other = WITH_COMMA.exec(text);
  return other ? Number(text.replaceAll(other[1] ?? " ", "").replace(",", ".")) : NaN;
}

function hint({ low, high, unit, whole }) {
  const range = [low !== null && `from ${low}`, high !== null && `${low === null ? "up to" : "to"} ${high}`];
  return [whole ? "A whole number" : "A number", ...range, unit && `(${unit})`].filter(Boolean).join(" ");
}

/** Names both readings of `text`, which matches EITHER_MARK, and an unambiguous spelling of each. */
function describeAmbiguity(text) {
  const integer = text.replace(/[.,]/, "");
  const decimal = text.replace(",", ".").replace(/\.?0+$/, "");
  const advice = EITHER_MARK.test(decimal) ? `Type ${integer} or ${decimal}0.` : "Type one of those.";
  return `'${text}' may mean ${integer} or ${decimal}. ${advice}`;
}

/** `typed` is a text, or a number from the project. Returns `{number}`, or `{fault}`. */
export function readNumber(typed, spec) {
  const text = withoutUnit(String(typed), spec.unit);
  const number = typeof typed === "number" ? typed : toNumber(text);
  if (Number.isNaN(number) && EITHER_MARK.test(text)) return { fault: describeAmbiguity(text) };
  const fits = number >= (spec.low ?? -LARGEST) && number <= (spec.high ?? LARGEST);
  return fits && (!spec.whole || Number.isInteger(number)) ? { number } : { fault: `${hint(spec)} is needed, not '${typed}'.` };
}

export function createField({ title, spec, changed }) {
  const inputmode = spec.low !== null && spec.low >= 0 ? "decimal" : "text"; // phones' number pads have no minus
  const input = make("input", {
    "aria-label": title, placeholder: hint(spec), inputmode, autocomplete: "off", enterkeyhint: "next", maxlength: 100,
  });
  let uneditedNumber = null; // a number from `set` is unambiguous until the user edits its text
  input.oninput = () => {
    uneditedNumber = null;
    changed();
  };
  const get = () => uneditedNumber ?? (input.value.trim() || null);
  return {
    element: input,
    get,
    set(value) {
      uneditedNumber = typeof value === "number" ? value : null;
      input.value = value ?? "";
    },
    fault: () => (get() === null ? "" : (readNumber(get(), spec).fault ?? "")),
    unfinished: () => /(^|[-+.,$€£¥₹]|,\d\d?)$/.test(input.value) || spec.unit.toLowerCase().startsWith(/[a-z]+$/i.exec(input.value)?.[0].toLowerCase()),
    focus() {
      input.focus({ preventScroll: true });
      input.select();
    },
  };
}
