// The envelopes of GeoJSON features, from their vertices. A stored `bbox` is often stale, and is not used.

import { InvalidBox } from "./invalid.js";

export interface FeatureCollection {
  features: readonly { geometry: unknown }[];
}

/** How many arrays lie around each position of a geometry. */
const DEPTHS = new Map<unknown, number>([
  ["Point", 0],
  ["MultiPoint", 1],
  ["LineString", 1],
  ["MultiLineString", 2],
  ["Polygon", 2],
  ["MultiPolygon", 3],
]);

/** `rows` has the position of each envelope's feature, if some features have no geometry and so are left out. */
export function envelopes({ features }: FeatureCollection): { bounds: Float64Array; rows: Uint32Array | null } {
  if (!Array.isArray(features)) throw new TypeError("expected a FeatureCollection");
  const bounds = new Float64Array(4 * features.length);
  const rows = new Uint32Array(features.length);
  let count = 0;
  for (let row = 0; row < features.length; row++) {
    const envelope = [Infinity, Infinity, -Infinity, -Infinity];
    if (!addGeometry(features[row]?.geometry, envelope)) continue;
    bounds.set(envelope, 4 * count);
    rows[count++] = row;
  }
  return { bounds: bounds.subarray(0, 4 * count), rows: count === features.length ? null : rows };
}

/** Returns whether the geometry has anything in it. What is not sound makes the envelope invalid. */
function addGeometry(geometry: unknown, envelope: number[]): boolean {
  if (geometry === null) return false;
  const { type, coordinates, geometries } = (geometry ?? {}) as Record<string, unknown>;
  if (type === "GeometryCollection" && Array.isArray(geometries)) {
    return geometries.map((part) => addGeometry(part, envelope)).includes(true);
  }
  const depth = DEPTHS.get(type);
  return addPositions(depth === undefined ? null : coordinates, depth ?? 0, envelope);
}

function addPositions(coordinates: unknown, depth: number, envelope: number[]): boolean {
  if (!Array.isArray(coordinates)) {
    envelope.fill(NaN);
    return true;
  }
  if (depth > 0) return coordinates.reduce((hasAny, part) => addPositions(part, depth - 1, envelope) || hasAny, false);
  if (coordinates.length === 0) return false;
  for (let axis = 0; axis < 2; axis++) {
    const value = Number.isFinite(coordinates[axis]) ? coordinates[axis] : NaN;
    envelope[axis] = Math.min(envelope[axis], value);
    envelope[axis + 2] = Math.max(envelope[axis + 2], value);
  }
  return true;
}

/** Whether a geometry fills its envelope: a point, an upright line, or one ring that strays from the border by at most a billionth or `slack`. */
export function isRectangle(geometry: unknown, envelope: ArrayLike<number>, slack: number): boolean {
  const { type, coordinates, geometries } = geometry as { type: string; coordinates: unknown[]; geometries: unknown[] };
  const width = envelope[2] - envelope[0];
  const height = envelope[3] - envelope[1];
  if (type === "GeometryCollection") return geometries.length === 1 && isRectangle(geometries[0], envelope, slack);
  if (type.startsWith("Multi")) {
    return coordinates.length === 1 && isRectangle({ type: type.slice("Multi".length), coordinates: coordinates[0] }, envelope, slack);
  }
  if (width === 0 || height === 0) return true;
  if (type !== "Polygon" || coordinates.length !== 1) return false;

  const ring = coordinates[0] as number[][];
  const most = Math.max(slack, 1e-9 * Math.max(width, height));
  const isNear = (position: number[], side: number) => Math.abs(position[side % 2] - envelope[side]) <= most;
  let twiceTheArea = 0;
  for (const [nth, from] of ring.entries()) {
    const to = ring[(nth + 1) % ring.length];
    if (![0, 1, 2, 3].some((side) => isNear(from, side) && isNear(to, side))) return false;
    twiceTheArea += (to[0] - from[0]) * (from[1] - envelope[1] + (to[1] - envelope[1]));
  }
  // A ring can keep close to the border and still enclose next to nothing.
  return Math.abs(twiceTheArea) > width * height;
}

/** Makes an index of the envelopes. An invalid one is named by the position of its feature. */
export function indexed<T>(rows: Uint32Array | null, make: () => T): T {
  try {
    return make();
  } catch (error) {
    if (rows && error instanceof InvalidBox && error.row !== null) throw new InvalidBox(error.errors, rows[error.row]);
    throw error;
  }
}
