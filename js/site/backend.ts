// Takes the place of the server for the page with two boxes. Verdicts come from the package, and
// text is read by `reader/`, with the server's own code.
import { WASI } from "@bjorn3/browser_wasi_shim";
import { check, InvalidBox } from "boxnest";
import { reader as base64 } from "./built/reader.js";

interface Reader {
  memory: WebAssembly.Memory;
  bytes(length: number): number;
  fields(isOuter: boolean): number;
  pasted(isOuter: boolean): number;
}

type Role = "outer" | "inner";

const host = new WASI([], [], [], { debug: false });
const code = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
const started = WebAssembly.instantiate(code, { wasi_snapshot_preview1: host.wasiImport }).then(({ instance }) => {
  host.initialize(instance as never);
  return instance.exports as unknown as Reader;
});

async function read<T>(question: "fields" | "pasted", box: Role, text: string): Promise<T> {
  const reader = await started;
  const bytes = (length: number) => {
    // The call may make the memory grow, so it comes before the buffer is taken.
    const address = reader.bytes(length);
    return new Uint8Array(reader.memory.buffer, address, length);
  };
  const given = new TextEncoder().encode(text);
  bytes(given.length).set(given);
  const length = reader[question](box === "outer");
  return JSON.parse(new TextDecoder().decode(bytes(length))) as T;
}

export async function judge(outerFields: string[], innerFields: string[], yDown: boolean): Promise<object> {
  type Read = { Ok?: number[]; Err?: object[] };
  const lines = (fields: string[]) => fields.map((field) => field.replaceAll("\n", " ")).join("\n");
  const outer = await read<Read>("fields", "outer", lines(outerFields));
  const inner = await read<Read>("fields", "inner", lines(innerFields));
  if (!outer.Ok || !inner.Ok) return { errors: [...(outer.Err ?? []), ...(inner.Err ?? [])] };
  try {
    return check(outer.Ok, inner.Ok, { yDown });
  } catch (error) {
    if (error instanceof InvalidBox) return { errors: error.errors };
    throw error;
  }
}

export const readPasted = (box: Role, text: string): Promise<object> => read("pasted", box, text);
