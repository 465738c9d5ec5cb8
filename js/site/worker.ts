// Runs the command once, on a disk that holds the user's files.
import { File as MemoryFile, WASI } from "@bjorn3/browser_wasi_shim";
import { PHOTO } from "./chosen.ts";
import type { Job, Message, Outcome, Progress } from "./command.ts";
import { Disk, GrowingFile, HOME, TEMPORARY } from "./disk.ts";

const PROGRESS_EVERY_MS = 100;
const tell = (message: Message) => postMessage(message);

/** Enough for the header of most photos, and for all of most files of labels. */
const HEAD = 16 << 10;
/** Up to this size, to read all of a file is quicker than to ask for its head. */
const WHOLE = 128 << 10;
/** No more heads than this are held. The others are read when the command asks for them. */
const MOST_HEADS = 20_000;
const FILES_IN_READ = 100;
const READS_AT_ONCE = 4;

let toldAt = 0;

function tellNowAndThen(progress: () => Progress): void {
  if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;
  toldAt = performance.now();
  tell({ progress: progress() });
}

/** The command reads one file after another, and would wait for the browser each time. This asks for many at once. */
async function readHeads(blobs: Blob[]): Promise<Map<Blob, Uint8Array<ArrayBuffer>>> {
  const heads = new Map<Blob, Uint8Array<ArrayBuffer>>();
  let next = 0;
  const readSome = async () => {
    while (next < blobs.length) {
      const some = blobs.slice(next, next + FILES_IN_READ);
      next += FILES_IN_READ;
      // Each slice and each read costs a call to the browser, so a small file is not sliced, and many are read as one.
      const parts = some.map((blob) => (blob.size > WHOLE ? blob.slice(0, HEAD) : blob));
      const bytes = await new Blob(parts).arrayBuffer();
      let start = 0;
      for (const [nth, part] of parts.entries()) {
        heads.set(some[nth], new Uint8Array(bytes.slice(start, start + Math.min(part.size, HEAD))));
        start += part.size;
      }
      tellNowAndThen(() => ({ share: heads.size / blobs.length, words: `${heads.size.toLocaleString("en")} files opened` }));
    }
  };
  await Promise.all(Array.from({ length: READS_AT_ONCE }, readSome));
  return heads;
}

async function run({ program, words, files }: Job): Promise<Outcome> {
  const heads = await readHeads([...files.values()].slice(0, MOST_HEADS));
  // Only `slice` reads all of each photo.
  const toRead = ([path, { size }]: [string, Blob]) => (PHOTO.test(path) && words[0] !== "slice" ? Math.min(size, 4096) : size);
  const total = [...files].map(toRead).reduce((sum, size) => sum + size, 0);
  let bytesRead = 0;
  const disk = new Disk(files, heads, (bytes) => {
    bytesRead += bytes;
    tellNowAndThen(() => ({ share: bytesRead / total, words: `${(bytesRead / 1e6).toFixed(1)} MB read` }));
  });
  const [input, output, messages] = [0, 1, 2].map(() => new MemoryFile([]));
  const streams = [input, output, messages].map((file) => new GrowingFile(file));
  // The shim makes room for a word by its length in characters, which is too little for other letters than ASCII.
  const encoder = new TextEncoder();
  const all = ["boxnest", ...words];
  const host = new WASI(all, [`PWD=/${HOME}`, `TMPDIR=/${TEMPORARY}`], [...streams, disk], { debug: false });
  const args_sizes_get = (countAt: number, sizeAt: number) => {
    const memory = new DataView(host.inst.exports.memory.buffer);
    memory.setUint32(countAt, all.length, true);
    memory.setUint32(sizeAt, encoder.encode(all.join(" ")).length + 1, true);
    return 0;
  };
  const instance = await WebAssembly.instantiate(program, { wasi_snapshot_preview1: { ...host.wasiImport, args_sizes_get } });
  const status = host.start(instance as never);
  return {
    status,
    output: new Blob([output.data as BlobPart]),
    messages: new TextDecoder().decode(messages.data),
    written: disk.written(),
  };
}

onmessage = ({ data }: MessageEvent<Job>) =>
  run(data).then(
    (outcome) => tell({ outcome }),
    (error) => tell({ failure: String(error) }),
  );
