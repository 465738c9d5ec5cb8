// Lets the boxes of a picture be moved and resized, by a pointer or by keys.
import { roundStep, snap } from "./picture.js";

const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };
/** A click may slip by this many pixels, and is no drag. */
const SLIP = 4;

/** `a + b`, without digits that neither has, and with all those that one has. */
function sum(a, b) {
  const lastPlace = 10 ** (Math.ceil(Math.log10(Math.max(Math.abs(a), Math.abs(b), 1e-290))) - 14);
  const areShort = snap(a, lastPlace) === a && snap(b, lastPlace) === b;
  return areShort ? snap(a + b, lastPlace) : a + b;
}

/** A corner that is pulled past the opposite one becomes that one. */
const ordered = ([x0, y0, x1, y1]) => [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)];

/** `onStart` is called before a box changes, once for a whole drag, and `onChange` with its new bounds. */
export function letDrag(picture, onStart, onChange) {
  const { svg } = picture;
  let drag = null;
  /** A run of keys: the bounds that it began with, its step, the steps that each bound has taken, and where that led. */
  let run = null;
  const partAt = (event) => event.target.closest("[data-box]")?.dataset ?? {};
  // A finger moves only the box that it has tapped, so that a swipe over the picture scrolls the page.
  const isTapped = (box) => box !== undefined && box === svg.dataset.tapped;

  svg.addEventListener("touchstart", (event) => isTapped(partAt(event).box) && event.preventDefault(), { passive: false });
  svg.onpointerup = (event) => {
    if (event.pointerType === "touch" && !picture.isDragged) svg.dataset.tapped = drag ? "" : (partAt(event).box ?? "");
  };
  svg.onpointerdown = (event) => {
    const { box, corner } = partAt(event);
    if (!box || event.button !== 0 || !event.isPrimary || (event.pointerType === "touch" && !isTapped(box))) return;
    drag = { box, corner: corner?.split(",").map(Number), from: [event.clientX, event.clientY], bounds: picture.boxes[box] };
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    if (!drag) return;
    const pixels = [event.clientX - drag.from[0], picture.up * (drag.from[1] - event.clientY)];
    if (!picture.isDragged) {
      if (Math.hypot(...pixels) <= SLIP) return;
      picture.isDragged = true;
      onStart();
    }
    onChange(drag.box, pulled(picture, drag, pixels.map((by) => by * picture.view.unit)));
  };
  svg.onlostpointercapture = () => {
    drag = null;
    picture.isDragged = false;
    picture.draw();
  };
  svg.onkeydown = (event) => {
    const { box } = event.target.dataset;
    if (!box || !(event.key in ARROWS) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [axis, sign] = ARROWS[event.key];
    const bounds = picture.boxes[box];
    const goesOn = run?.box === box && run.result.every((bound, i) => bound === bounds[i]);
    if (!goesOn) run = { box, start: bounds, step: roundStep(picture.view.unit * 8), steps: [0, 0, 0, 0] };
    // Each result is worked out from the start, so that the opposite key leads back to the very same numbers.
    for (const moved of event.shiftKey ? [axis + 2] : [axis, axis + 2]) run.steps[moved] += sign * (axis === 0 ? 1 : picture.up);
    const { start, step, steps } = run;
    run.result = ordered(start.map((bound, i) => (steps[i] === 0 ? bound : sum(bound, snap(steps[i] * step, step)))));
    onStart();
    onChange(box, run.result);
  };
}

/** A bound lands on a round number, or on an edge of the other box. A box that is moved whole keeps its size. */
function pulled(picture, { box, corner, bounds }, by) {
  const step = roundStep(picture.view.unit * 2);
  const other = picture.boxes[box === "outer" ? "inner" : "outer"] ?? [];
  const wanted = (i) => bounds[i] + by[i % 2];
  const nearEdge = (i) => [other[i], other[i ^ 2]].find((edge) => Math.abs(edge - wanted(i)) <= step / 2);
  const landed = (i) => nearEdge(i) ?? snap(wanted(i), step);
  const result = [...bounds];
  for (const axis of [0, 1].filter((it) => by[it] !== 0)) {
    const leading = corner?.[axis] ?? (nearEdge(axis) === undefined && nearEdge(axis + 2) !== undefined ? axis + 2 : axis);
    result[leading] = landed(leading);
    if (!corner) result[leading ^ 2] = sum(result[leading], sum(bounds[leading ^ 2], -bounds[leading]));
  }
  return ordered(result);
}
