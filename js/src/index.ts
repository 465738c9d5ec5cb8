// Does this axis-aligned box contain that one? If not, which edge fails, and by how much?
import { boundsOf, flattened, give, giveAll, type Box, type Boxes } from "./boxes.js";
import type { EdgeName } from "./invalid.js";
import { bytesView, core, foundView, Handle, json, orThrow } from "./module.js";

export type { Box, Boxes, MapBounds } from "./boxes.js";
export { InnerIndex, type Changes, type View } from "./inners.js";
export { InvalidBox, type EdgeName, type Fault } from "./invalid.js";

/** One of the four inequalities. */
export interface EdgeVerdict {
  side: "left" | "right" | "bottom" | "top";
  ok: boolean;
  outer: number;
  inner: number;
  /** The room that is left: negative where the inner sticks out, and `null` where that overflows. */
  margin: number | null;
}

export interface Verdict {
  contains: boolean;
  relation: "identical" | "inside" | "encloses" | "disjoint" | "touches" | "overlaps";
  failed: EdgeName[];
  edges: Record<EdgeName, EdgeVerdict>;
}

export interface Location {
  /** The positions of the outers that contain the box, from the least. */
  outers: Uint32Array;
  /** If none does: the outer with the greatest share of the box, or else the one that it misses by least. */
  nearest: number | null;
  /** The box checked in that one. */
  verdict: Verdict | null;
}

/** The boxes that go through the module's memory at a time, which never shrinks again. */
const BLOCK = 4096;

/** Checks one box in another. `yDown` calls `min_y` the top, as in images. */
export function check(outer: Box, inner: Box, { yDown = false }: { yDown?: boolean } = {}): Verdict {
  give(boundsOf(outer), boundsOf(inner));
  orThrow(core.check(Boolean(yDown)));
  return json();
}

/** For each box, 1 if it lies wholly in the outer and 0 if not. */
export function contains(outer: Box, boxes: Boxes): Uint8Array {
  const bounds = boundsOf(outer);
  const numbers = flattened(boxes);
  const verdicts = new Uint8Array(numbers.length / 4);
  // The outer is checked even if there are no boxes.
  for (let first = 0; first === 0 || first < verdicts.length; first += BLOCK) {
    give(bounds, numbers.subarray(4 * first, 4 * (first + BLOCK)));
    orThrow(core.contains(first));
    verdicts.set(bytesView(), first);
  }
  return verdicts;
}

/** An index of outers, such as geofences, to ask about one box after another. */
export class Index {
  /** How many outers it has. */
  readonly size: number;
  readonly #handle: Handle;

  constructor(outers: Boxes) {
    this.size = giveAll(outers);
    this.#handle = new Handle(orThrow(core.new_index()));
  }

  locate(inner: Box): Location {
    give(boundsOf(inner));
    const outers = foundView(orThrow(core.locate(this.#handle.number))).slice();
    return { outers, ...(outers.length > 0 ? { nearest: null, verdict: null } : json<Omit<Location, "outers">>()) };
  }

  /** Frees its memory now, and not only once it is collected. */
  free(): void {
    this.#handle.free();
  }
}
