// From the boxes that people have to the numbers that the module takes.
import { reserve } from "./module.js";

/** The bounds of a map in MapLibre, Mapbox or Leaflet. */
export interface MapBounds {
  getWest(): number;
  getSouth(): number;
  getEast(): number;
  getNorth(): number;
}

/** `[minX, minY, maxX, maxY]` as in OpenLayers and turf, a map's bounds, an object as in RBush, or a `DOMRect`. */
export type Box =
  | ArrayLike<number>
  | MapBounds
  | { minX: number; minY: number; maxX: number; maxY: number }
  | { x: number; y: number; width: number; height: number };

/** Four numbers for each box in turn, or a list of boxes. */
export type Boxes = Float64Array | Float32Array | readonly Box[];

export type Bounds = [number, number, number, number];

/** Anything but a number is no bound. JavaScript would take `null` and `""` for 0. */
const bound = (value: unknown): number => (typeof value === "number" ? value : NaN);

export function boundsOf(box: Box, row?: number): Bounds {
  if (typeof box === "object" && box !== null) {
    if ("length" in box && box.length === 4) return [bound(box[0]), bound(box[1]), bound(box[2]), bound(box[3])];
    if ("getWest" in box) return [bound(box.getWest()), bound(box.getSouth()), bound(box.getEast()), bound(box.getNorth())];
    if ("minX" in box) return [bound(box.minX), bound(box.minY), bound(box.maxX), bound(box.maxY)];
    if ("width" in box) return [bound(box.x), bound(box.y), bound(box.x) + bound(box.width), bound(box.y) + bound(box.height)];
  }
  const place = row === undefined ? "" : `row ${row}: `;
  throw new TypeError(`${place}expected [minX, minY, maxX, maxY], a map's bounds, {minX, minY, maxX, maxY} or a DOMRect`);
}

/** The caller's objects are read before the module's memory is, since their methods may call the module too. */
export function flattened(boxes: Boxes): Float64Array | Float32Array {
  if (Array.isArray(boxes)) {
    const numbers = new Float64Array(4 * boxes.length);
    for (let row = 0; row < boxes.length; row++) numbers.set(boundsOf(boxes[row], row), 4 * row);
    return numbers;
  }
  if (ArrayBuffer.isView(boxes) && boxes.length % 4 === 0) return boxes;
  throw new TypeError("expected a list of boxes, or a Float64Array or Float32Array with four numbers for each");
}

/** Gives the module one box, and after it the numbers of any others. */
export function give(first: Bounds, others?: ArrayLike<number>): void {
  const [numbers, offset] = reserve(1 + (others?.length ?? 0) / 4);
  for (let nth = 0; nth < 4; nth++) numbers[offset + nth] = first[nth];
  if (others) numbers.set(others, offset + 4);
}

/** Gives the module all these boxes, and returns how many they are. */
export function giveAll(boxes: Boxes): number {
  const given = flattened(boxes);
  const [numbers, offset] = reserve(given.length / 4);
  numbers.set(given, offset);
  return given.length / 4;
}
