import type { EdgeName } from "./invalid.js";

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
