// Runs the command once, on a disk that holds the user's files.
import { File as MemoryFile, WASI } from "@bjorn3/browser_wasi_shim";
import type { Job, Message, Outcome } from "./command.ts";
import { Disk, GrowingFile, HOME, TEMPORARY } from "./disk.ts";

const PROGRESS_EVERY_MS = 100;
const tell = (message: Message) => postMessage(message);

function progressTeller(): (bytes: number) => void {
  let bytesRead = 0;
  let toldAt = 0;
  return (bytes) => {
    bytesRead += bytes;
    if (performance.now() - toldAt < PROGRESS_EVERY_MS) return;
    toldAt = performance.now();
    tell({ bytesRead });
  };
}

async function run({ program, words, files }: Job): Promise<Outcome> {
  const disk = new Disk(files, progressTeller());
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
