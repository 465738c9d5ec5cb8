/// <reference lib="esnext.disposable" preserve="true" />
import { boundsOf, give, giveAll, type Box, type Boxes } from "./boxes.js";
import { envelopes, indexed, isRectangle, type FeatureCollection } from "./geojson.js";
import { core, fewFound, Handle, json, orThrow } from "./module.js";
import { known, roomOf, type Tolerance } from "./options.js";
import type { Verdict } from "./verdict.js";

export interface Location {
  /** The positions of the outers that contain the box, from the least. */
  outers: Uint32Array;
  /** If none does: the outer with the greatest share of the box, or else the one that it misses by least. */
  nearest: number | null;
  /** The box checked in that one. */
  verdict: Verdict | null;
}

/** An index of outers, such as geofences, to ask about one box after another. */
export class Index {
  /** How many outers it has. */
  readonly size: number;
  readonly #handle: Handle;
  /** The position of each outer among the caller's features, where some of those have no geometry. */
  #rows: Uint32Array | null = null;

  constructor(outers: Boxes, options: { tolerance?: Tolerance } = {}) {
    const room = roomOf(known(options, ["tolerance"]).tolerance);
    this.size = giveAll(outers);
    this.#handle = new Handle(orThrow(core.new_index(...room)));
  }

  /**
   * Indexes each feature by its position. It refuses one that is no upright rectangle, since a point could lie in
   * the box around that and still be outside. `outerEnvelopes` says that the box around it is what you mean.
   */
  static fromGeoJSON(collection: FeatureCollection, options: { tolerance?: Tolerance; outerEnvelopes?: boolean } = {}): Index {
    const { tolerance, outerEnvelopes } = known(options, ["tolerance", "outerEnvelopes"]);
    const { bounds, rows } = envelopes(collection);
    const index = indexed(rows, () => new Index(bounds, { tolerance }));
    index.#rows = rows;
    const [amount, isPercent] = roomOf(tolerance);
    for (let nth = 0; nth < (outerEnvelopes ? 0 : index.size); nth++) {
      const row = rows?.[nth] ?? nth;
      const envelope = bounds.subarray(4 * nth, 4 * nth + 4);
      const shorterSide = Math.min(envelope[2] - envelope[0], envelope[3] - envelope[1]);
      const slack = Math.abs(isPercent ? (amount / 100) * shorterSide : amount);
      if (!isRectangle(collection.features[row].geometry, envelope, slack)) {
        index.free();
        throw new RangeError(`feature ${row} is not an upright rectangle; to use the box around it, pass { outerEnvelopes: true }`);
      }
    }
    return index;
  }

  /** The positions of the outers that contain a point or a box, from the least. */
  containing(inner: Box): Uint32Array {
    const bounds = boundsOf(inner);
    const found = fewFound(orThrow(core.containing(this.#handle.number, bounds[0], bounds[1], bounds[2], bounds[3])));
    const rows = this.#rows;
    return rows ? found.map((position) => rows[position]) : found;
  }

  /** The same, and if there are none, why. That takes far longer. */
  locate(inner: Box): Location {
    const outers = this.containing(inner);
    if (outers.length > 0) return { outers, nearest: null, verdict: null };
    give(boundsOf(inner));
    orThrow(core.nearest(this.#handle.number));
    const { nearest, verdict } = json<Omit<Location, "outers">>();
    return { outers, nearest: nearest === null ? null : (this.#rows?.[nearest] ?? nearest), verdict };
  }

  /** Frees its memory now, and not only once it is collected. */
  free(): void {
    this.#handle.free();
  }

  [Symbol.dispose](): void {
    this.free();
  }
}
