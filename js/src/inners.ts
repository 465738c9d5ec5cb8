/// <reference lib="esnext.disposable" preserve="true" />
import { boundsOf, give, giveAll, type Bounds, type Box, type Boxes } from "./boxes.js";
import { envelopes, indexed, type FeatureCollection } from "./geojson.js";
import { core, foundView, Handle, orThrow } from "./module.js";
import { known, roomOf, widthOfWorld, type Tolerance } from "./options.js";

/** The numbers by which the module knows its searches. */
const SEARCHES = { within: 0, straddling: 1, intersecting: 2, countWithin: 3, newlyWithin: 4 };

export interface SearchOptions {
  /** The width of the world, such as 360, on a map that can be panned past 180°. */
  wrap?: number;
  /** Widens the viewport. By default it is that of the index. */
  tolerance?: Tolerance;
  /** If this is long enough, the result is a view of it. */
  buffer?: Uint32Array;
}

type Seeing = Omit<SearchOptions, "buffer">;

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

  readonly #tolerance?: Tolerance;

  constructor(boxes: Boxes, options: { tolerance?: Tolerance } = {}) {
    this.#tolerance = known(options, ["tolerance"]).tolerance;
    roomOf(this.#tolerance);
    this.size = giveAll(boxes);
    this.#handle = new Handle(orThrow(core.new_inner_index()));
  }

  /** Indexes the envelope of each feature, by its position. A feature with no geometry is never found. */
  static fromGeoJSON(collection: FeatureCollection, options: { tolerance?: Tolerance } = {}): InnerIndex {
    const { bounds, rows } = envelopes(collection);
    const index = indexed(rows, () => new InnerIndex(bounds, options));
    index.#rows = rows;
    return index;
  }

  /** The boxes that lie wholly in the viewport. A buffer may stand in place of the options, here and in the next two. */
  within(viewport: Box, options?: SearchOptions | Uint32Array): Uint32Array {
    return this.#find(SEARCHES.within, viewport, options);
  }

  /** The boxes that share a point with the viewport, and do not lie wholly in it. */
  straddling(viewport: Box, options?: SearchOptions | Uint32Array): Uint32Array {
    return this.#find(SEARCHES.straddling, viewport, options);
  }

  /** The boxes that share a point with the viewport: those within it, and those that straddle it. */
  intersecting(viewport: Box, options?: SearchOptions | Uint32Array): Uint32Array {
    return this.#find(SEARCHES.intersecting, viewport, options);
  }

  countWithin(viewport: Box, options: Seeing = {}): number {
    return this.#search(SEARCHES.countWithin, known(options, ["wrap", "tolerance"]), boundsOf(viewport));
  }

  /** Follows a viewport. With `wrap: 360` it also follows a map that is panned past 180°. */
  track(options: Seeing = {}): View {
    const seeing = { ...known(options, ["wrap", "tolerance"]) };
    widthOfWorld(seeing.wrap);
    roomOf(seeing.tolerance);
    let before: Bounds | undefined;
    const onlyIn = (viewport: Bounds, other?: Bounds) => this.#take(this.#search(SEARCHES.newlyWithin, seeing, viewport, other));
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

  [Symbol.dispose](): void {
    this.free();
  }

  #find(kind: number, viewport: Box, given: SearchOptions | Uint32Array = {}): Uint32Array {
    const options = ArrayBuffer.isView(given) || Array.isArray(given) ? { buffer: given as Uint32Array } : known(given, ["wrap", "tolerance", "buffer"]);
    const { buffer } = options;
    if (buffer !== undefined && !(buffer instanceof Uint32Array)) throw new TypeError("the buffer must be a Uint32Array");
    return this.#take(this.#search(kind, options, boundsOf(viewport)), buffer);
  }

  /** Returns how many it found. */
  #search(kind: number, { wrap, tolerance = this.#tolerance }: SearchOptions, viewport: Bounds, before?: Bounds): number {
    const [amount, isPercent] = roomOf(tolerance);
    give(viewport, before);
    return orThrow(core.search(this.#handle.number, kind, widthOfWorld(wrap), amount, isPercent));
  }

  #take(count: number, buffer?: Uint32Array): Uint32Array {
    const found = foundView(count);
    const rows = this.#rows;
    if (rows) found.forEach((position, nth) => (found[nth] = rows[position]));
    if (buffer === undefined || buffer.length < found.length) return found.slice();
    buffer.set(found);
    return buffer.subarray(0, found.length);
  }
}