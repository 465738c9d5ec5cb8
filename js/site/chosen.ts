// From what the user drops or picks to files with paths.

/** Files by their paths, and the path that the command is given for them. */
export interface Chosen {
  path: string;
  files: Map<string, Blob>;
}

/** Loose files are checked together, as a folder with the name `folder`. */
export function chosenOf(files: Map<string, Blob>, folder: string): Chosen {
  const tops = [...new Set([...files.keys()].map((path) => path.split("/")[0]))];
  if (tops.length === 1) return { path: tops[0], files };
  const shapefile = tops.find((name) => /\.shp$/i.test(name));
  if (shapefile && tops.every((name) => name.startsWith(shapefile.slice(0, -"shp".length)))) return { path: shapefile, files };
  return { path: folder, files: new Map([...files].map(([path, file]) => [`${folder}/${path}`, file])) };
}

export function pickedFiles(input: HTMLInputElement): Map<string, Blob> {
  return new Map([...(input.files ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

export async function droppedFiles(transfer: DataTransfer, onCount: (count: number) => void): Promise<Map<string, Blob>> {
  const files = new Map<string, Blob>();
  // The items can only be read during the event, so all are taken before anything is awaited.
  const items = [...transfer.items].map((item) => item.webkitGetAsEntry() ?? item.getAsFile());
  for (const item of items) {
    if (item instanceof File) files.set(item.name, item);
    else if (item) await addEntry(item, files, onCount);
  }
  return files;
}

async function addEntry(entry: FileSystemEntry, files: Map<string, Blob>, onCount: (count: number) => void): Promise<void> {
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    files.set(entry.fullPath.slice(1), file);
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  // A folder gives its entries a hundred at a time, and then an empty list.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (entries.length === 0) return;
    await Promise.all(entries.map((child) => addEntry(child, files, onCount)));
    onCount(files.size);
  }
}

/** A label that is named `x.jpg.txt` is no photo. */
export const PHOTO = /\.(jpe?g|png|webp|bmp|tiff?|gif|avif|heic)(?!\.[a-z])/i;

/** Map layers have no labels on photos, though a picture may lie beside them. */
const MAP = /\.(shp|geojson|gpkg|kml|gpx|fgb)/i;

/** Whether a folder or a zip has photos that its labels may lie on. A zip lists its files at its end. */
export async function hasPhotos({ path, files }: Chosen): Promise<boolean> {
  const file = files.get(path);
  if (file && !/\.zip$/i.test(path)) return false;
  const names = file ? listOfZip(await file.slice(-(8 << 20)).text()) : [...files.keys()].join();
  return PHOTO.test(names) && !MAP.test(names);
}

/** The entries of that list start with this mark, and what comes before the first is packed data. */
const listOfZip = (end: string): string => end.slice(Math.max(0, end.indexOf("PK\x01\x02")));
