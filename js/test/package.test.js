// The package as users get it. `tests/test_javascript.py` installs the tarball outside the checkout,
// and runs this there, with BOXNEST naming the command.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { check, contains, Index, InnerIndex, InvalidBox } from "boxnest";

let seed = 7;
const random = (below) => (seed = (seed * 48271) % 2147483647) % below;

/** Tenths, so that many edges coincide and few are exact in binary. */
function randomBox(span, size) {
  const [x, y] = [random(span) - span / 2, random(span) - span / 2];
  return [x, y, x + random(size), y + random(size)].map((tenths) => tenths / 10);
}

const randomBoxes = (count, span, size) => Array.from({ length: count }, () => randomBox(span, size));
const sorted = (positions) => Array.from(positions).toSorted((a, b) => a - b);
const positionsOf = (list, isWanted) => [...list.keys()].filter((position) => isWanted(list[position]));

function command(...words) {
  const { stdout } = spawnSync(process.env.BOXNEST, words, { encoding: "utf8", maxBuffer: 1 << 28 });
  return stdout.trim().split("\n").map((line) => JSON.parse(line));
}

function saved(name, boxes) {
  writeFileSync(name, ["min_x,min_y,max_x,max_y", ...boxes].join("\n"));
  return name;
}

const scanned = (...words) => command("scan", ...words, "--json", "--all").slice(0, -1);

test("check gives the command's JSON", () => {
  const pairs = Array.from({ length: 40 }, () => randomBoxes(2, 6, 8));
  pairs.push([[-1.7e308, 0, 1.7e308, 1], [1.7e308, 5e-324, 1.7e308, 1 + 2 ** -52]], [[0, 0, 1e21, 1e-7], [0.1 + 0.2, 0, 123456.789, 3]]);
  for (const [nth, [outer, inner]] of pairs.entries()) {
    const flags = nth % 2 ? ["--y-down"] : [];
    const [expected] = command("check", "--outer", `${outer}`, "--inner", `${inner}`, "--json", ...flags);
    assert.deepEqual(check(outer, inner, { yDown: nth % 2 }), expected);
  }
});

test("an invalid box throws, with the command's codes", () => {
  const [{ errors }] = command("check", "--outer", "0,5,10,2.5", "--inner", "1,1,2,2", "--json");
  const message = "invalid outer box: min_y is greater than max_y";
  assert.throws(() => check([0, 5, 10, 2.5], [1, 1, 2, 2]), { name: "InvalidBox", errors: [{ ...errors[0], message }], row: null });
  for (const bound of [NaN, Infinity, null, undefined, "", "1"]) {
    assert.throws(() => check([0, 0, 9, 9], [1, 1, bound, 2]), InvalidBox);
  }
  assert.throws(() => check([0, 0, 9], [1, 1, 2, 2]), TypeError);
  assert.throws(() => contains([1, 0, 0, 0], []), InvalidBox);
});

test("an invalid box among many throws with its row", () => {
  const boxes = randomBoxes(9000, 100, 9).with(8765, [3, 0, 2, 0]);
  for (const call of [() => contains([0, 0, 1, 1], boxes), () => new InnerIndex(boxes), () => new Index(boxes)]) {
    assert.throws(call, { name: "InvalidBox", row: 8765, message: /^row 8765: / });
  }
});

test("contains and InnerIndex find what scan finds", () => {
  const boxes = randomBoxes(9000, 400, 30);
  const file = saved("inners.csv", boxes);
  const index = new InnerIndex(Float64Array.from(boxes.flat()));
  for (const viewport of randomBoxes(5, 300, 300)) {
    const records = scanned(file, "--outer", `${viewport}`);
    const inside = positionsOf(records, (record) => record.outcome === "contained");
    assert.deepEqual(positionsOf(contains(viewport, boxes), Boolean), inside);
    assert.deepEqual(sorted(index.within(viewport)), inside);
    assert.equal(index.countWithin(viewport), inside.length);
    const straddling = positionsOf(records, (record) => record.outcome === "outside" && record.relation !== "disjoint");
    assert.deepEqual(sorted(index.straddling(viewport)), straddling);
  }
});

test("locate finds what scan --all-outers finds", () => {
  const [outers, inners] = [randomBoxes(200, 400, 90), randomBoxes(500, 500, 20)];
  const index = new Index(outers);
  const records = scanned(saved("inners.csv", inners), "--outers", saved("outers.csv", outers), "--all-outers");
  assert.equal(records.length, inners.length);
  for (const [nth, record] of records.entries()) {
    const { outers: found, nearest, verdict } = index.locate(inners[nth]);
    assert.deepEqual(Array.from(found), record.outer_ids.map((id) => id - 1));
    if (found.length === 0) assert.deepEqual([outers[nearest], verdict.failed], [record.outer, record.failed]);
  }
});

test("a Float32Array is judged by the numbers that it holds", () => {
  assert.deepEqual(contains([0, 0, 0.1, 1], Float32Array.of(0, 0, 0.1, 1, 0, 0, 0.0625, 1)), Uint8Array.of(0, 1));
});

test("a view follows the viewport, also past 180°", () => {
  const boxes = randomBoxes(5000, 3500, 40);
  const view = new InnerIndex(boxes).track({ wrap: 360 });
  const shown = new Set();
  for (let west = 100; west < 600; west += 13) {
    const viewport = [west, -60 + random(20), west + 70, 60];
    const { entered, left } = view.update(viewport);
    left.forEach((position) => assert(shown.delete(position)));
    entered.forEach((position) => assert(!shown.has(position) && shown.add(position)));
    const shifted = [0, 360, 720].map((by) => contains([viewport[0] - by, viewport[1], viewport[2] - by, 60], boxes));
    assert.deepEqual(sorted(shown), [...boxes.keys()].filter((position) => shifted.some((verdicts) => verdicts[position])));
  }
});

test("results are the caller's own, also once the memory has grown", () => {
  const index = new InnerIndex([[1, 1, 2, 2], [3, 3, 4, 4], [8, 8, 11, 11]]);
  const found = index.within([0, 0, 10, 10]);
  new InnerIndex(new Float64Array(4 * 300_000)).free();
  assert.deepEqual(sorted(index.within([5, 5, 20, 20])), [2]);
  assert.deepEqual(sorted(found), [0, 1]);

  const buffer = new Uint32Array(2);
  assert.equal(index.within([0, 0, 10, 10], buffer).buffer, buffer.buffer);
  assert.deepEqual(sorted(index.within([0, 0, 20, 20], buffer)), [0, 1, 2]);
  index.free();
  index.free();
  assert.throws(() => index.within([0, 0, 1, 1]), /freed/);
});

test("features are found by their positions and their vertices", () => {
  const point = (...coordinates) => ({ geometry: { type: "Point", coordinates } });
  const line = { bbox: [1, 1, 2, 2], geometry: { type: "LineString", coordinates: [[1, 1], [12, 2]] } };
  const index = InnerIndex.fromGeoJSON({ features: [{ geometry: null }, line, point(3, 3)] });
  assert.deepEqual([sorted(index.within([0, 0, 9, 9])), sorted(index.straddling([0, 0, 9, 9]))], [[2], [1]]);
  for (const unsound of [point(1, null), { geometry: { type: "Circle", coordinates: [1, 1] } }, {}]) {
    assert.throws(() => InnerIndex.fromGeoJSON({ features: [{ geometry: null }, unsound] }), { row: 1 });
  }
});

test("it works in a worker", async () => {
  const code = `import("boxnest").then(({ check }) => require("node:worker_threads").parentPort.postMessage(check([0, 0, 9, 9], [1, 1, 12, 2])))`;
  const verdict = await new Promise((resolve, reject) => new Worker(code, { eval: true }).on("message", resolve).on("error", reject));
  assert.deepEqual(verdict.failed, ["max_x"]);
});
