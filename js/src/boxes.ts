// From the boxes that people have to the numbers that the module takes.
import { core, reserve } from "./module.js";

/** The bounds of a map in MapLibre, Mapbox or Leaflet. */
export interface MapBounds {
  getWest(): number;
  getSouth(): number;
  getEast(): number;
  getNorth(): number;
}

/** A position in Google Maps. */
interface LatLng {
  lng(): number;
  lat(): number;
}

/** A box with no size. Its x or its longitude comes first. */
export type Point =
  | ArrayLike<number>
  | { lng: number; lat: number }
  | { lon: number; lat: number }
  | { x: number; y: number }
  | LatLng
  | { type: "Point"; coordinates: ArrayLike<number> }
  | { type: "Feature"; geometry: { type: "Point"; coordinates: ArrayLike<number> } };

/** `[minX, minY, maxX, maxY]` as in OpenLayers and turf, two corners, a map's bounds, an object as in RBush, a `DOMRect`, or a point. */
export type Box =
  | ArrayLike<number>
  | readonly [Point, Point]
  | MapBounds
  | { getSouthWest(): LatLng; getNorthEast(): LatLng }
  | { west: number; south: number; east: number; north: number }
  | { minX: number; minY: number; maxX: number; maxY: number }
  | { x: number; y: number; width: number; height: number }
  | Point;

/** Four numbers for each box in turn, or a list of boxes. */
export type Boxes = Float64Array | Float32Array | readonly Box[];

export type Bounds = [number, number, number, number];

/** Anything but a number is no bound. JavaScript would take `null` and `""` for 0. */
const bound = (value: unknown): number => (typeof value === "number" ? value : NaN);

/** An object of the caller's, of which nothing is known yet. */
// oxlint-disable-next-line no-explicit-any
type Given = Record<string | number, any>;

const corners = (minX: unknown, minY: unknown, maxX: unknown, maxY: unknown): Bounds => [bound(minX), bound(minY), bound(maxX), bound(maxY)];
const point = (x: unknown, y: unknown): Bounds => corners(x, y, x, y);

function between(least: Box, greatest: Box, row?: number): Bounds {
  const [minX, minY] = boundsOf(least, row);
  const [, , maxX, maxY] = boundsOf(greatest, row);
  return [minX, minY, maxX, maxY];
}

/** The module adds as decimals do, so that 595.21 and 0.07 end at 595.28. */
function withSize(box: Given): Bounds {
  const [x, y, width, height] = corners(box.x, box.y, box.width, box.height);
  const [toX, toY] = [core.add(x, width), core.add(y, height)];
  // A DOMRect may be measured from any of its corners.
  if ("left" in box && "bottom" in box) return [Math.min(x, toX), Math.min(y, toY), Math.max(x, toX), Math.max(y, toY)];
  // A sum may round a tiny negative size away.
  return [x, y, width < 0 && toX === x ? NaN : toX, height < 0 && toY === y ? NaN : toY];
}

/** Boxes are tried before points, since some also have the fields of one. */
function read(box: Given, row?: number): Bounds | undefined {
  if (box.length === 4) return corners(box[0], box[1], box[2], box[3]);
  if (box.length === 2) return typeof box[0] === "object" && box[0] !== null ? between(box[0], box[1], row) : point(box[0], box[1]);
  if ("getWest" in box) return corners(box.getWest(), box.getSouth(), box.getEast(), box.getNorth());
  if ("getSouthWest" in box) return between(box.getSouthWest(), box.getNorthEast(), row);
  if ("minX" in box) return corners(box.minX, box.minY, box.maxX, box.maxY);
  if ("west" in box) return corners(box.west, box.south, box.east, box.north);
  if ("width" in box) return withSize(box);
  if (typeof box.lat === "function") return point(box.lng(), box.lat());
  if ("lat" in box) return point(box.lng ?? box.lon, box.lat);
  // With other fields, such as w and h, an x and a y may be the corner of a box.
  if ("x" in box && Object.keys(box).every((name) => ["x", "y", "z"].includes(name))) return point(box.x, box.y);
  const geometry = box.type === "Feature" ? box.geometry : box;
  if (geometry?.type === "Point") return point(geometry.coordinates?.[0], geometry.coordinates?.[1]);
  return undefined;
}

export function boundsOf(box: Box, row?: number): Bounds {
  const bounds = typeof box === "object" && box !== null ? read(box, row) : undefined;
  if (bounds) return bounds;
  const place = row === undefined ? "" : `row ${row}: `;
  throw new TypeError(`${place}expected [minX, minY, maxX, maxY], a map's bounds, {minX, minY, maxX, maxY}, a DOMRect or a point`);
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
