// One of the user's files, which the command reads in pieces and cannot change.
import { Fd, Inode, wasi } from "@bjorn3/browser_wasi_shim";

/** Only a worker has this. */
declare class FileReaderSync {
  readAsArrayBuffer(blob: Blob): ArrayBuffer;
}

// Each piece costs a call to the browser. A photo's size needs only its start, and a long file is best read in long pieces.
const LEAST_PIECE = 64 << 10;
const GREATEST_PIECE = 8 << 20;

export class UserFile extends Inode {
  constructor(
    readonly blob: Blob,
    /** Its first bytes, as far as they have been read already. */
    readonly head: Uint8Array<ArrayBuffer>,
    readonly onRead: (bytes: number) => void,
  ) {
    super();
  }

  path_open(): ReturnType<Inode["path_open"]> {
    return { ret: 0, fd_obj: new OpenUserFile(this) };
  }

  stat(): wasi.Filestat {
    return new wasi.Filestat(this.ino, wasi.FILETYPE_REGULAR_FILE, BigInt(this.blob.size));
  }
}

class OpenUserFile extends Fd {
  #position = 0n;
  #piece = new Uint8Array(0);
  #pieceStart = 0;

  constructor(readonly file: UserFile) {
    super();
    this.#piece = file.head;
  }

  override fd_pread(size: number, offset: bigint): ReturnType<Fd["fd_pread"]> {
    const { blob } = this.file;
    const start = Number(offset);
    const end = Math.min(start + size, blob.size);
    if (start >= end) return { ret: 0, data: new Uint8Array(0) };
    const pieceEnd = this.#pieceStart + this.#piece.length;
    if (start < this.#pieceStart || end > pieceEnd) {
      const readsOn = start >= this.#pieceStart && start <= pieceEnd;
      const ahead = readsOn ? Math.min(2 * this.#piece.length, GREATEST_PIECE) : 0;
      const slice = blob.slice(start, start + Math.max(size, ahead, LEAST_PIECE));
      this.#piece = new Uint8Array(new FileReaderSync().readAsArrayBuffer(slice));
      this.#pieceStart = start;
    }
    this.file.onRead(end - start);
    return { ret: 0, data: this.#piece.subarray(start - this.#pieceStart, end - this.#pieceStart) };
  }

  override fd_read(size: number): ReturnType<Fd["fd_read"]> {
    const read = this.fd_pread(size, this.#position);
    this.#position += BigInt(read.data.length);
    return read;
  }

  override fd_seek(offset: bigint, whence: number): ReturnType<Fd["fd_seek"]> {
    const origins = { [wasi.WHENCE_SET]: 0n, [wasi.WHENCE_CUR]: this.#position, [wasi.WHENCE_END]: BigInt(this.file.blob.size) };
    const position = origins[whence as keyof typeof origins] + offset;
    if (position < 0n) return { ret: wasi.ERRNO_INVAL, offset: 0n };
    this.#position = position;
    return this.fd_tell();
  }

  override fd_tell(): ReturnType<Fd["fd_tell"]> {
    return { ret: 0, offset: this.#position };
  }

  override fd_filestat_get(): ReturnType<Fd["fd_filestat_get"]> {
    return { ret: 0, filestat: this.file.stat() };
  }

  override fd_fdstat_get(): ReturnType<Fd["fd_fdstat_get"]> {
    return { ret: 0, fdstat: new wasi.Fdstat(wasi.FILETYPE_REGULAR_FILE, 0) };
  }
}
