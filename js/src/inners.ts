import { boundsOf, give, giveAll, type Bounds, type Box, type Boxes } from "./boxes.js";
import { envelopes, type FeatureCollection } from "./geojson.js";
import { InvalidBox } from "./invalid.js";
import { core, foundView, Handle, orThrow } from "./module.js";

/** The positions of the boxes that have come to lie wholly in view, and of those that no longer do. */
export interface Changes {
  entered: Uint32Array;
  left: Uint32Array;
}

export interface View {
  /** What has changed since the last call. At the first, all that is in view has entered. */
  update(viewport: Box): Changes;
}

/**
 * An index of boxes that stay, for a viewport that moves. Searches give the boxes' positions, in no
 * particular order.
 */
export class InnerIndex {
  /** How many boxes it has. */
  readonly size: number;
  readonly #handle: Handle;
  /** The position of each box among the caller's features, where some of those have no box. */
  #rows: Uint32Array | null = null;

  constructor(boxes: Boxes) {
    this.size = giveAll(boxes);
    this.#handle = new Handle(orThrow(core.new_inner_index()));
  }

  /** Indexes the envelope of each feature, by its position. A feature with no geometry is never found. */
  static fromGeoJSON(collection: FeatureCollection): InnerIndex {
    const { bounds, rows } = envelopes(collection);
    try {
      const index = new InnerIndex(bounds);
      index.#rows = rows;
      return index;
    } catch (error) {
      if (rows && error instanceof InvalidBox && error.row !== null) throw new InvalidBox(error.errors, rows[error.row]);
      throw error;
    }
  }

  /** The boxes that lie wholly in the viewport. Given a buffer that is long enough, it returns a view of that. */
  within(viewport: Box, buffer?: Uint32Array): Uint32Array {
    give(boundsOf(viewport));
    return this.#take(core.within(this.#handle.number), buffer);
  }

  /** The boxes that share a point with the viewport, and do not lie wholly in it. */
  straddling(viewport: Box, buffer?: Uint32Array): Uint32Array {
    give(boundsOf(viewport));
    return this.#take(core.straddling(this.#handle.number), buffer);
  }

  countWithin(viewport: Box): number {
    give(boundsOf(viewport));
    return orThrow(core.count_within(this.#handle.number));
  }

  /** Follows a viewport. With `wrap: 360` it also follows a map that is panned past 180°. */
  track({ wrap }: { wrap?: number } = {}): View {
    if (wrap !== undefined && !(Number.isFinite(wrap) && wrap > 0)) {
      throw new RangeError("wrap is the width of the world, such as 360");
    }
    let before: Bounds | undefined;
    const onlyIn = (viewport: Bounds, other?: Bounds) => {
      give(viewport, other);
      return this.#take(core.newly_within(this.#handle.number, wrap ?? 0));
    };
    return {
      update(viewport) {
        const now = boundsOf(viewport);
        const entered = onlyIn(now, before);
        const left = before ? onlyIn(before, now) : new Uint32Array(0);
        before = now;
        return { entered, left };
      },
    };
  }

  /** Frees its memory now, and not only once it is collected. */
  free(): void {
    this.#handle.free();
  }

  #take(result: number, buffer?: Uint32Array): Uint32Array {
    const found = foundView(orThrow(result));
    if (buffer !== undefined && !(buffer instanceof Uint32Array)) throw new TypeError("the buffer must be a Uint32Array");
    const rows = this.#rows;
    if (rows) found.forEach((position, nth) => (found[nth] = rows[position]));
    if (buffer === undefined || buffer.length < found.length) return found.slice();
    buffer.set(found);
    return buffer.subarray(0, found.length);
  }
}
