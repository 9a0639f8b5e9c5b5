// Labels' keys and colours, and following labels that were renamed.

const KEYS = "1234567890qwertyuiopasdfghjklzxcvbnm";
const COLOURS = [
  "#0072b2", "#d55e00", "#009e73", "#cc79a7", "#b8860b", "#56a0d9", "#7b52ab", "#8c564b", "#c2185b", "#607d8b",
  "#6b8e23", "#00838f",
];

/** A label that is one digit keeps it as its key: on a scale from 0 to 4, the key 3 must not mean 2. */
export function withKeys(labels, reserved = "") {
  const taken = new Set(reserved);
  const take = (key) => (key && !taken.has(key) && taken.add(key) ? key : "");
  const fixed = labels.map((label) => take(label.key.toLowerCase()));
  const own = labels.map((label, k) => fixed[k] || take(/^\d$/.test(label.name) && label.name));
  const spare = [...KEYS].filter((key) => !taken.has(key));
  return labels.map((label, k) => ({ ...label, key: own[k] || (spare.shift() ?? ""), colour: COLOURS[k % COLOURS.length] }));
}

function mapLabels(value, rename) {
  if (typeof value === "string") return rename(value);
  if (Array.isArray(value)) return value.map((part) => mapLabels(part, rename));
  return typeof value?.label === "string" ? { ...value, label: rename(value.label) } : value;
}

/** The id of each label that a value rests on, by name. An option that is left unticked is an answer too.
 * The newest label is always listed, which tells the project whether the form predates a split. */
export function labelIds(question, value) {
  const used = new Set();
  mapLabels(value, (name) => used.add(name));
  const newestId = Math.max(...question.labels.map(({ id }) => id));
  const labels = question.labels.filter(({ name, id }) => question.inParts || used.has(name) || id === newestId);
  return Object.fromEntries(labels.map(({ name, id }) => [name, id]));
}

/** An answer's value with today's names. An entry whose label is gone is left out; with no entry left, there is no value. */
export function currentValue(question, { value, labels }) {
  const renamed = mapLabels(value, (name) => {
    if (!Object.hasOwn(labels, name)) return name;
    const currentId = question.mergedIds?.[labels[name]] ?? labels[name];
    return question.labels.find(({ id }) => id === currentId)?.name ?? null;
  });
  if (!Array.isArray(renamed) || !renamed.length) return renamed;
  const entries = renamed.filter((entry) => entry !== null && entry.label !== null);
  return entries.length ? entries : null;
}
