// InnerIndex beside flatbush, on uniform boxes. `bench/run javascript` calls this with their number.
import assert from "node:assert/strict";
import Flatbush from "flatbush";
import { Index, InnerIndex } from "./dist/index.js";

const count = Number(process.argv[2] ?? 1e6);
let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;

const boxes = new Float64Array(4 * count);
for (let at = 0; at < boxes.length; at += 4) {
  const [x, y] = [random() * 100, random() * 100];
  boxes.set([x, y, x + random() * 0.2, y + random() * 0.2], at);
}

/** Prints the medians of interleaved rounds, for one of so many calls. */
function race(title, calls, ours, theirs, name = "flatbush") {
  const times = [[], []];
  for (let round = 0; round < 9; round++) {
    [ours, theirs].forEach((job, side) => {
      const start = performance.now();
      job();
      times[side].push((performance.now() - start) / calls);
    });
  }
  const [own, other] = times.map((all) => all.toSorted((a, b) => a - b)[4]);
  const spell = (ms) => (ms < 1 ? `${(ms * 1e3).toPrecision(3)} µs` : `${ms.toPrecision(3)} ms`);
  console.log(`| ${title} | ${spell(own)} | ${name} | ${spell(other)} | ${(other / own).toFixed(2)}× |`);
}

function buildPeer() {
  const peer = new Flatbush(count);
  for (let at = 0; at < boxes.length; at += 4) peer.add(boxes[at], boxes[at + 1], boxes[at + 2], boxes[at + 3]);
  peer.finish();
  return peer;
}

const peer = buildPeer();
const index = new InnerIndex(boxes);
const buffer = new Uint32Array(count);
const search = ([x0, y0, x1, y1]) => peer.search(x0, y0, x1, y1, (_, a, b, c, d) => a >= x0 && b >= y0 && c <= x1 && d <= y1);

for (const share of [0.0001, 0.01, 0.1]) {
  const side = 100 * Math.sqrt(share) + 0.1;
  const viewports = Array.from({ length: Math.ceil(0.1 / share) + 20 }, () => {
    const [x, y] = [random() * (100 - side), random() * (100 - side)];
    return [x, y, x + side, y + side];
  });
  assert.deepEqual(index.within(viewports[0]).toSorted(), Uint32Array.from(search(viewports[0])).toSorted());
  const theirs = () => viewports.forEach(search);
  race(`JavaScript, viewport with ${share * 100}%`, viewports.length, () => viewports.forEach((it) => index.within(it)), theirs);
  race("… into the caller's buffer", viewports.length, () => viewports.forEach((it) => index.within(it, buffer)), theirs);
}

const pans = Array.from({ length: 40 }, (_, step) => [20 + step, 45, 30.1 + step, 55.1]);
function differences() {
  let before = new Set();
  return pans.map((viewport) => {
    const now = new Set(search(viewport));
    const changes = { entered: [...now].filter((it) => !before.has(it)), left: [...before].filter((it) => !now.has(it)) };
    before = now;
    return changes;
  });
}
function updates() {
  const view = index.track();
  return pans.map((viewport) => view.update(viewport));
}
assert.deepEqual(updates().at(-1).left.toSorted(), Uint32Array.from(differences().at(-1).left).toSorted());
race("`update` after a pan by a tenth, with 1% in view", pans.length, updates, differences);
race("build", 1, () => new InnerIndex(boxes).free(), buildPeer);

// A box touches the smaller viewport about as often as one lies in the larger.
const squares = (side) => Array.from({ length: 80 }, (_, step) => [step, step, step + side, step + side]);
const [smaller, larger] = [squares(9.9), squares(10.1)];
race("`intersecting`, with 1%", 80, () => smaller.forEach((it) => index.intersecting(it, buffer)), () => larger.forEach((it) => index.within(it, buffer)), "`within`");

const fences = Array.from({ length: 10_000 }, (_, nth) => [nth % 100, Math.floor(nth / 100), (nth % 100) + 0.6, Math.floor(nth / 100) + 0.6]);
const fenceIndex = new Index(fences);
const fencePeer = new Flatbush(fences.length);
fences.forEach((fence) => fencePeer.add(...fence));
fencePeer.finish();
for (const [where, offset, hits] of [["inside", 0.3, 1], ["between the fences", 0.8, 0]]) {
  const points = Array.from({ length: 10_000 }, () => [Math.floor(random() * 99) + offset, Math.floor(random() * 99) + offset]);
  const ours = () => points.reduce((sum, point) => sum + fenceIndex.containing(point).length, 0);
  const theirs = () => points.reduce((sum, [x, y]) => sum + fencePeer.search(x, y, x, y).length, 0);
  assert.deepEqual([ours(), theirs()], [hits * points.length, hits * points.length]);
  race(`\`containing\`, 10,000 fences, a point ${where}`, points.length, ours, theirs);
}
