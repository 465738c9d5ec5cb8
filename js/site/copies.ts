// The copies of the user's files that the page can make. Each is offered only where it can work.
import type { Answer } from "./answer.ts";
import { asWord } from "./words.ts";

/** The files and the options of one check. */
export interface Check {
  path: string;
  files: Map<string, Blob>;
  /** The options that give the outer and the tolerance. */
  comparing: string[];
  /** Those that say how the files are read, and which doubts are allowed. */
  reading: string[];
}

export interface Copy {
  title: string;
  /** The name of the output. */
  name: string;
  words: string[];
}

const WINDOW = "640";
const DEEPEST_ZOOM = "10";

export function copiesOf({ path, comparing, reading }: Check, { abilities, formats, images }: Answer): Copy[] {
  const can = (ability: string) => abilities.includes(ability);
  const has = (option: string) => [...comparing, ...reading].includes(option);
  const stem = path.replace(/\.[^.]*$/, "");
  // A sheet of a workbook is written as CSV.
  const isWorkbook = formats.includes("xlsx") && stem !== path && !/\.zip$/i.test(path);
  const repaired = `repaired-${isWorkbook ? `${stem}.csv` : path}`;
  const copy = (title: string, command: string, name: string, options: string[]): Copy => {
    return { title, name, words: [command, asWord(path), ...options, ...reading, "-o", name] };
  };
  const filter = (title: string, ...options: string[]) => copy(title, "filter", repaired, [...comparing, ...options]);

  const cut = can("clip") && !has("--union") ? [filter("cut what sticks out", "--clip")] : [];
  const copies = can("split") ? [filter("download what lies inside"), ...cut] : [...cut, filter("drop what sticks out")];
  if (can("mark")) copies.push(filter("keep all, and mark each with its verdict", "--mark"));
  if (can("split") && has("--outers") && !has("--union")) copies.push(copy("a file for each outer", "split", `split-${stem}`, comparing));
  if (can("tiles")) copies.push(copy(`a file for each tile, down to zoom ${DEEPEST_ZOOM}`, "split", `tiles-${stem}`, ["--max-zoom", DEEPEST_ZOOM]));
  // YOLO's labels do not say how large their images are.
  if (can("slice") && (images || !formats[0].startsWith("yolo"))) {
    const title = `slice ${images ? "images and labels" : "the labels"} into windows of ${WINDOW} pixels`;
    copies.push(copy(title, "slice", `sliced-${stem}`, ["--size", WINDOW, ...(images ? [] : ["--labels-only"])]));
  }
  return copies;
}

/** What to do with a folder that has come as a zip. */
export function adviceFor({ words: [command] }: Copy, written: Map<string, Blob>, { images }: Answer): string {
  const isFolder = [...written.keys()].some((path) => path.includes("/"));
  if (!isFolder) return "";
  const lacksPhotos = command === "filter" && images;
  return lacksPhotos ? "Unpack the zip, and copy your images into it, at the places that they had. It has only the labels." : "Unpack the zip anywhere.";
}
