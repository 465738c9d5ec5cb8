// Runs the command in a worker. The worker is made from this page's own text, so the page's policy binds it too.
import { decompress, initSync } from "brotli-dec-wasm/web";
import CommandWorker from "./worker.ts?worker&inline";

export interface Job {
  program: WebAssembly.Module;
  words: string[];
  files: Map<string, Blob>;
}

export interface Outcome {
  status: number;
  output: Blob;
  messages: string;
  /** The files that the command has made, by their paths. */
  written: Map<string, Blob>;
}

export interface Progress {
  /** It is missing while nobody knows how much there is to do. */
  share?: number;
  words: string;
}

export type Message = { progress: Progress } | { outcome: Outcome } | { failure: string };

let compiled: Promise<WebAssembly.Module> | undefined;

/** The address of the program, once loading it has failed. */
let failedAddress: string | undefined;

/** A browser remembers that a script has failed to load, so a later attempt asks under another address. */
async function loadProgram(): Promise<{ packed: string; unpacker: string }> {
  try {
    return await (failedAddress ? import(/* @vite-ignore */ `${failedAddress}?again=${Date.now()}`) : import("./built/program.js"));
  } catch (error) {
    failedAddress ??= /\S+:\/\/\S+\.js/.exec(String(error))?.[0];
    compiled = undefined;
    throw new Error("ProgramNotLoaded", { cause: error });
  }
}

/** The program comes as a script, since the page may fetch nothing. It is packed, since some hosts do not pack. */
async function compile(): Promise<WebAssembly.Module> {
  const { packed, unpacker } = await loadProgram();
  initSync({ module: await WebAssembly.compile(bytesOf(unpacker)) });
  return WebAssembly.compile(decompress(bytesOf(packed)) as Uint8Array<ArrayBuffer>);
}

export function bytesOf(base64: string): Uint8Array<ArrayBuffer> {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

export async function runCommand(
  words: string[],
  files: Map<string, Blob>,
  onProgress: (progress: Progress) => void,
  signal: AbortSignal,
): Promise<Outcome> {
  compiled ??= compile();
  const program = await compiled;
  signal.throwIfAborted();
  const worker = new CommandWorker();
  const ended = new Promise<Outcome>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = (event) => reject(new Error(event.message));
    worker.onmessage = ({ data }: MessageEvent<Message>) => {
      if ("progress" in data) onProgress(data.progress);
      else if ("outcome" in data) resolve(data.outcome);
      else reject(new Error(data.failure));
    };
    worker.postMessage({ program, words, files } satisfies Job);
  });
  return ended.finally(() => worker.terminate());
}
