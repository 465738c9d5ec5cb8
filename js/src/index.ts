// Does this axis-aligned box contain that one? If not, which edge fails, and by how much?
import { boundsOf, flattened, give, type Box, type Boxes } from "./boxes.js";
import { bytesView, core, json, orThrow } from "./module.js";
import { known, roomOf, type Tolerance } from "./options.js";
import type { Verdict } from "./verdict.js";

export type { Box, Boxes, MapBounds, Point } from "./boxes.js";
export { InnerIndex, type Changes, type SearchOptions, type View } from "./inners.js";
export { InvalidBox, type EdgeName, type Fault } from "./invalid.js";
export type { Tolerance } from "./options.js";
export { Index, type Location } from "./outers.js";
export type { EdgeVerdict, Verdict } from "./verdict.js";

/** The boxes that go through the module's memory at a time, which never shrinks again. */
const BLOCK = 4096;

/** Checks one box in another. `yDown` calls `min_y` the top, as in images. */
export function check(outer: Box, inner: Box, options: { tolerance?: Tolerance; yDown?: boolean } = {}): Verdict {
  const { tolerance, yDown } = known(options, ["tolerance", "yDown"]);
  const room = roomOf(tolerance);
  give(boundsOf(outer), boundsOf(inner));
  orThrow(core.check(Boolean(yDown), ...room));
  return json();
}

/** For each box, 1 if it lies wholly in the outer and 0 if not. */
export function contains(outer: Box, boxes: Boxes, options: { tolerance?: Tolerance } = {}): Uint8Array {
  const room = roomOf(known(options, ["tolerance"]).tolerance);
  const bounds = boundsOf(outer);
  const numbers = flattened(boxes);
  const verdicts = new Uint8Array(numbers.length / 4);
  // The outer is checked even if there are no boxes.
  for (let first = 0; first === 0 || first < verdicts.length; first += BLOCK) {
    give(bounds, numbers.subarray(4 * first, 4 * (first + BLOCK)));
    orThrow(core.contains(first, ...room));
    verdicts.set(bytesView(), first);
  }
  return verdicts;
}
