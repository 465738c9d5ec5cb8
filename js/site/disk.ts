// The file system that the command sees: the user's files, and in memory what it writes.
import { Directory, File as MemoryFile, OpenDirectory, OpenFile, wasi, type Inode } from "@bjorn3/browser_wasi_shim";
import { UserFile } from "./user-file.ts";

export const HOME = "files";
export const TEMPORARY = "tmp";

/** The shim copies the whole of a file for each write at its end. This doubles the file's room instead. */
export class GrowingFile extends OpenFile {
  #reach(end: number): void {
    const { data } = this.file;
    if (end <= data.length) return;
    if (end <= data.buffer.byteLength) {
      this.file.data = new Uint8Array(data.buffer, 0, end);
      return;
    }
    this.file.data = new Uint8Array(new ArrayBuffer(Math.max(end, 2 * data.length)), 0, end);
    this.file.data.set(data);
  }

  override fd_write(data: Uint8Array): ReturnType<OpenFile["fd_write"]> {
    this.#reach(Number(this.file_pos) + data.length);
    return super.fd_write(data);
  }

  override fd_pwrite(data: Uint8Array, offset: bigint): ReturnType<OpenFile["fd_pwrite"]> {
    this.#reach(Number(offset) + data.length);
    return super.fd_pwrite(data, offset);
  }
}

class OpenFolder extends OpenDirectory {
  #entries: [string, Inode][] | undefined;

  /** The shim lists the whole folder again for each entry. */
  override fd_readdir_single(cookie: bigint): ReturnType<OpenDirectory["fd_readdir_single"]> {
    this.#entries ??= [...this.dir.contents];
    if (cookie >= this.#entries.length) return { ret: 0, dirent: null };
    const [name, entry] = this.#entries[Number(cookie)];
    return { ret: 0, dirent: new wasi.Dirent(cookie + 1n, entry.ino, name, entry.stat().filetype) };
  }

  /** There are no links. This is how a system says that of a path, and resolving a path depends on it. */
  override path_readlink(path: string): ReturnType<OpenDirectory["path_readlink"]> {
    return { ret: this.path_filestat_get(0, path).ret || wasi.ERRNO_INVAL, data: null };
  }

  override path_open(...given: Parameters<OpenDirectory["path_open"]>): ReturnType<OpenDirectory["path_open"]> {
    const { ret, fd_obj: opened } = super.path_open(...given);
    if (opened instanceof OpenDirectory) return { ret, fd_obj: new OpenFolder(opened.dir) };
    if (!(opened instanceof OpenFile)) return { ret, fd_obj: opened };
    const file = new GrowingFile(opened.file);
    file.file_pos = opened.file_pos;
    return { ret, fd_obj: file };
  }
}

export class Disk extends OpenFolder {
  readonly #home = new Directory([]);

  /** `heads` has the first bytes of some of the files. */
  constructor(files: Map<string, Blob>, heads: Map<Blob, Uint8Array<ArrayBuffer>>, onRead: (bytes: number) => void) {
    super(new Directory([]));
    this.dir.contents.set(HOME, this.#home);
    this.dir.contents.set(TEMPORARY, new Directory([]));
    for (const [path, blob] of files) {
      const names = path.split("/");
      const folder = names.slice(0, -1).reduce(subfolder, this.#home);
      folder.contents.set(names[names.length - 1], new UserFile(blob, heads.get(blob) ?? new Uint8Array(0), onRead));
    }
  }

  override fd_prestat_get(): ReturnType<OpenDirectory["fd_prestat_get"]> {
    return { ret: 0, prestat: wasi.Prestat.dir("/") };
  }

  written(): Map<string, Blob> {
    return new Map(writtenIn(this.#home, ""));
  }
}

function subfolder(parent: Directory, name: string): Directory {
  const known = parent.contents.get(name);
  const folder = known instanceof Directory ? known : new Directory([]);
  parent.contents.set(name, folder);
  return folder;
}

function* writtenIn(folder: Directory, prefix: string): Generator<[string, Blob]> {
  for (const [name, entry] of folder.contents) {
    if (entry instanceof Directory) yield* writtenIn(entry, `${prefix}${name}/`);
    if (entry instanceof MemoryFile) yield [prefix + name, new Blob([entry.data as BlobPart])];
  }
}
