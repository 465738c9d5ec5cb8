// The table of cases that every front end is given, and what only JavaScript has. It runs beside `package.test.js`.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test } from "node:test";
import * as imported from "boxnest";

const { check, contains, Index, InnerIndex } = imported;
const cases = JSON.parse(readFileSync("cases.json", "utf8"));
const sorted = (positions) => Array.from(positions).toSorted((a, b) => a - b);
const latLng = (x, y) => ({ lng: () => x, lat: () => y });

/** Each way to write a case's inner. JavaScript has none for a centre and a size. */
function spellings({ inner, format }) {
  const [a, b, c, d] = inner.map(Number);
  const point = { type: "Point", coordinates: [a, b] };
  if (format === "point") return [[a, b], { lng: a, lat: b }, { lon: a, lat: b }, { x: a, y: b }, latLng(a, b), point, { type: "Feature", geometry: point }];
  if (format === "xywh") return [{ x: a, y: b, width: c, height: d }];
  if (format === "cxcywh") return [];
  const google = { getSouthWest: () => latLng(a, b), getNorthEast: () => latLng(c, d) };
  return [[a, b, c, d], [[a, b], [c, d]], { minX: a, minY: b, maxX: c, maxY: d }, { west: a, south: b, east: c, north: d }, google];
}

test("pairs, by import and by require", () => {
  for (const boxnest of [imported, createRequire(import.meta.url)("boxnest")]) {
    for (const one of cases.pairs) {
      const options = { tolerance: one.tolerance };
      const count = Number(one.failed.length === 0);
      for (const inner of spellings(one)) {
        const { failed, relation } = boxnest.check(one.outer, inner, options);
        assert.deepEqual([failed, relation], [one.failed, one.relation], JSON.stringify(one));
        assert.equal(boxnest.contains(one.outer, [inner], options)[0], count);
        assert.equal(new boxnest.Index([one.outer], options).containing(inner).length, count);
        assert.equal(new boxnest.InnerIndex([inner]).within(one.outer, options).length, count);
        assert.equal(new boxnest.InnerIndex([inner], options).countWithin(one.outer), count);
      }
    }
  }
});

test("invalid boxes", () => {
  for (const one of cases.invalid) {
    const isIt = ({ errors }) => errors.every(({ box, code }) => box === one.box && code === one.code);
    for (const inner of spellings(one)) {
      assert.throws(() => check(one.outer, inner), isIt);
      assert.throws(() => new Index([one.outer]).containing(inner), isIt);
    }
  }
});

test("fences", () => {
  for (const { outers, inners, tolerance, containing, nearest } of cases.fences) {
    const index = new Index(outers, { tolerance });
    assert.deepEqual(inners.map((inner) => [...index.containing(inner)]), containing);
    assert.deepEqual(inners.map((inner) => index.locate(inner).nearest), nearest);
  }
});

test("viewports, also in other copies of the world", () => {
  for (const { inners, viewport, before, within, straddling, newly_within } of cases.viewports) {
    const index = new InnerIndex(inners);
    for (const [worlds, wrap] of [[0], [0, 360], [-7, 360]]) {
      const moved = (box) => box.map((bound, nth) => (nth % 2 ? bound : bound + 360 * worlds));
      assert.deepEqual(sorted(index.within(moved(viewport), { wrap })), within);
      assert.deepEqual(sorted(index.straddling(moved(viewport), { wrap })), straddling);
      assert.deepEqual(sorted(index.intersecting(moved(viewport), { wrap })), sorted([...within, ...straddling]));
      const view = index.track({ wrap });
      view.update(moved(before));
      assert.deepEqual(sorted(view.update(moved(viewport)).entered), newly_within);
    }
  }
});

test("boxes that lie in many worlds are each found once", () => {
  const index = new InnerIndex([...[-5, 0, 1, 9].map((worlds) => [360 * worlds, 0, 360 * worlds + 1, 1]), [-400, 0, 400, 1]]);
  assert.deepEqual(sorted(index.track({ wrap: 360 }).update([-5, -5, 5, 5]).entered), [0, 1, 2, 3]);
  assert.deepEqual(sorted(index.straddling([-5, -5, 5, 5], { wrap: 360 })), [4]);
  assert.deepEqual(sorted(index.intersecting([-900, -5, 900, 5], { wrap: 360 })), [0, 1, 2, 3, 4]);
  assert.throws(() => index.within([0, 0, 1, 1], { wrap: 1e-9 }), /worlds/);
});

test("what is not known throws", () => {
  const box = [0, 0, 1, 1];
  assert.throws(() => check(box, box, { tolerence: 1 }), /"tolerence" is no option/);
  assert.throws(() => contains(box, [box], { tolerance: "a bit" }), RangeError);
  assert.throws(() => new InnerIndex([box]).within(box, { warp: 360 }), TypeError);
  assert.throws(() => check(box, { x: 0, y: 0, w: 5, h: 5 }), TypeError);
});

test("a DOMRect may have a negative width", () => {
  const rect = { x: 12, y: 2, width: -5, height: 1, left: 7, bottom: 3 };
  assert.equal(check([0, 0, 10, 10], rect).edges.min_x.inner, 7);
});

test("fences in GeoJSON must be rectangles", () => {
  const feature = (...rings) => ({ geometry: { type: "Polygon", coordinates: rings } });
  const square = [[0, 0], [5, 0], [9, 0], [9, 9], [0, 9], [0, 0]];
  const index = Index.fromGeoJSON({ features: [{ geometry: null }, feature(square)] });
  assert.deepEqual([[...index.containing([1, 1])], index.locate([20, 1]).nearest], [[1], 1]);
  index[Symbol.dispose]();
  assert.throws(() => index.containing([1, 1]), /freed/);
  const triangle = [[0, 0], [9, 0], [9, 9], [0, 0]];
  const hole = [[1, 1], [2, 1], [2, 2], [1, 1]];
  for (const odd of [feature(triangle), feature(square, hole), feature([[0, 0], [9, 0], [9, 9], [9, 0], [0, 0]])]) {
    assert.throws(() => Index.fromGeoJSON({ features: [odd] }), /feature 0 is not an upright rectangle/);
    assert.equal(Index.fromGeoJSON({ features: [odd] }, { outerEnvelopes: true }).containing([0, 9]).length, 1);
  }
});
