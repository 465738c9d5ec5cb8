// The envelopes of GeoJSON features, from their vertices. A stored `bbox` is often stale, and is not used.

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
