// Tick all that apply. "None of these" must be ticked too, so that a stray Enter answers nothing.

import { choices } from "../choices.js";
import { labelFor } from "../dom.js";

export const reservedKeys = "0";

export function createField({ title, labels, review, changed }) {
  const options = [...labels.map((label, place) => ({ ...label, place })), { name: "None of these", key: "0" }];
  const [element, inputs] = choices({ title: `${title} (all that apply)`, type: "checkbox", options, review });
  const [boxes, none] = [inputs.slice(0, -1), inputs.at(-1)];
  element.onchange = ({ target }) => {
    for (const other of target === none ? boxes : [none]) other.checked = false;
    changed();
  };
  return {
    element,
    keys: "An option's key ticks it",
    get: () => (inputs.some((input) => input.checked) ? labels.filter((_, k) => boxes[k].checked).map(({ name }) => name) : null),
    set(value) {
      boxes.forEach((box, k) => (box.checked = Boolean(value?.includes(labels[k].name))));
      none.checked = value?.length === 0;
    },
    key(event) {
      const option = labelFor(event, options);
      if (option && !event.repeat) inputs[options.indexOf(option)].click();
      return Boolean(option);
    },
  };
}
