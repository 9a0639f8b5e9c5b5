// A box is {x, y, width, height, label}, in pixels of the upright picture.

export const clamp = (number, low, high) => Math.min(Math.max(number, low), high);
export const area = (box) => box.width * box.height;
export const sameBox = (a, b) => ["x", "y", "width", "height", "label"].every((key) => a[key] === b[key]);
export const contains = (box, { x, y }, margin = 0) =>
  x >= box.x - margin && x <= box.x + box.width + margin && y >= box.y - margin && y <= box.y + box.height + margin;

const tenths = (number) => Math.round(number * 10) / 10;

/** The box with these opposite corners, cut to a picture of this size. */
export function between(a, b, size) {
  const [left, right] = [a.x, b.x].map((x) => tenths(clamp(x, 0, size.width))).sort((p, q) => p - q);
  const [top, bottom] = [a.y, b.y].map((y) => tenths(clamp(y, 0, size.height))).sort((p, q) => p - q);
  return { x: left, y: top, width: tenths(right - left), height: tenths(bottom - top) };
}

export const moved = (box, dx, dy, size) => ({
  ...box,
  x: tenths(clamp(box.x + dx, 0, Math.max(0, size.width - box.width))),
  y: tenths(clamp(box.y + dy, 0, Math.max(0, size.height - box.height))),
});

/** `edges` names those that move, by compass letters. A box is never made empty. */
export function resized(box, edges, dx, dy, size) {
  const by = (edge, distance) => (edges.includes(edge) ? distance : 0);
  const place = between(
    { x: box.x + by("w", dx), y: box.y + by("n", dy) },
    { x: box.x + box.width + by("e", dx), y: box.y + box.height + by("s", dy) },
    size,
  );
  return area(place) > 0 ? { ...box, ...place } : box;
}

/** The edges within reach of a point, such as "nw". The middle of even a small box is left for moving it. */
export function edgesAt(box, point, reach) {
  if (!contains(box, point, reach)) return "";
  const near = (at, start, length, names) => {
    const inside = Math.min(reach, length / 4);
    return at < start + inside ? names[0] : at > start + length - inside ? names[1] : "";
  };
  return near(point.y, box.y, box.height, "ns") + near(point.x, box.x, box.width, "we");
}

export function iou(a, b) {
  const width = Math.min(a.x + a.width, b.x + b.width) - Math.max(a.x, b.x);
  const height = Math.min(a.y + a.height, b.y + b.height) - Math.max(a.y, b.y);
  const shared = Math.max(width, 0) * Math.max(height, 0);
  return shared / (area(a) + area(b) - shared);
}

/**
 * Sorts the boxes of some answers into groups, one for each object. The first groups are those of `boxes`, in order.
 * @returns {{box: object, drawn: {worker: ?string, box: object}[]}[]}
 */
export function groups(boxes, answers) {
  const found = boxes.map((box) => ({ box, drawn: [] }));
  for (const { worker, value } of answers) {
    const pairs = [];
    for (const box of value) {
      for (const group of found) {
        const overlap = iou(box, group.box);
        const same = box.label === group.box.label;
        if (overlap >= (same ? 0.3 : 0.5)) pairs.push({ box, group, score: overlap + (same ? 0.25 : 0) });
      }
    }
    const taken = new Set();
    for (const { box, group } of pairs.sort((a, b) => b.score - a.score)) {
      if (taken.has(box) || taken.has(group)) continue;
      taken.add(box).add(group);
      group.drawn.push({ worker, box });
    }
    found.push(...value.filter((box) => !taken.has(box)).map((box) => ({ box, drawn: [{ worker, box }] })));
  }
  return found;
}
