// The WebAssembly module, which `wasm/src/lib.rs` describes. Any call may make its memory grow, so no
// view of that memory is kept, and none is given to the caller.
import { binary } from "./binary.js";
import { InvalidBox, type Fault } from "./invalid.js";

interface Exports {
  memory: WebAssembly.Memory;
  start(): void;
  reserve(boxes: number): number;
  found(): number;
  bytes(): number;
  bytes_len(): number;
  add(origin: number, size: number): number;
  check(yDown: boolean, amount: number, isPercent: boolean): number;
  contains(firstRow: number, amount: number, isPercent: boolean): number;
  new_inner_index(): number;
  new_index(amount: number, isPercent: boolean): number;
  release(index: number): void;
  search(index: number, kind: number, wrap: number, amount: number, isPercent: boolean): number;
  containing(index: number, minX: number, minY: number, maxX: number, maxY: number): number;
  nearest(index: number): number;
}

// The module is part of this code and is compiled at once, so no bundler has a file to find or a promise to await.
const code = Uint8Array.from(binary, (character) => character.charCodeAt(0));
const bytesAt = (address: number, length: number) => new Uint8Array(core.memory.buffer, address >>> 0, length);
const decoder = new TextDecoder();
const encoder = new TextEncoder();
const host = {
  parse_number: (address: number, length: number) => Number(decoder.decode(bytesAt(address, length))),
  print_number: (value: number, address: number) => encoder.encodeInto(value.toExponential(), bytesAt(address, 32)).written,
};
export const core: Exports = new WebAssembly.Instance(new WebAssembly.Module(code), { host }).exports as never;
core.start();

let numbers = new Float64Array(0);

/** Makes room for boxes. Their numbers go into the array from the offset on, before any other call. */
export function reserve(boxes: number): [Float64Array, number] {
  const address = core.reserve(boxes) >>> 0;
  if (address === 0) throw new RangeError(`there is no memory for ${boxes} boxes`);
  // A view loses its length when the memory grows.
  if (numbers.length === 0) numbers = new Float64Array(core.memory.buffer);
  return [numbers, address / 8];
}

export const foundView = (count: number): Uint32Array => new Uint32Array(core.memory.buffer, core.found() >>> 0, count);

let words = new Uint32Array(0);

/** A copy of a few positions. A view of them would take longer to make than the search did. */
export function fewFound(count: number): Uint32Array {
  const found = new Uint32Array(count);
  if (count === 0) return found;
  if (words.length === 0) words = new Uint32Array(core.memory.buffer);
  const first = core.found() >>> 2;
  for (let nth = 0; nth < count; nth++) found[nth] = words[first + nth];
  return found;
}

export const bytesView = (): Uint8Array => bytesAt(core.bytes(), core.bytes_len());

export const json = <T>(): T => JSON.parse(decoder.decode(bytesView())) as T;

/** The result of a call, unless that has met an invalid box. */
export function orThrow(result: number): number {
  if (result >= 0) return result;
  if (result === -2) throw new RangeError("the viewport and the boxes span more than 1,024 worlds; wrap is the width of one, such as 360");
  const { errors, row } = json<{ errors: Fault[]; row: number | null }>();
  throw new InvalidBox(errors, row);
}

const collected = new FinalizationRegistry<number>((index) => core.release(index));

/** An index in the module's memory, which is freed when this is collected. */
export class Handle {
  #number: number | null;

  constructor(number: number) {
    this.#number = number;
    collected.register(this, number, this);
  }

  get number(): number {
    if (this.#number === null) throw new Error("the index has been freed");
    return this.#number;
  }

  free(): void {
    collected.unregister(this);
    if (this.#number !== null) core.release(this.#number);
    this.#number = null;
  }
}
