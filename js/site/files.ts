// The page "Your files": it turns the form into a command line, and shows what the command answers.
import { chosenOf, droppedFiles, hasPhotos, pickedFiles, type Chosen } from "./chosen.ts";
import { bytesOf, runCommand, type Outcome } from "./command.ts";
import { download, downloadAll } from "./download.ts";
import { choicesIn, splitWords, typed } from "./words.ts";
import { examples } from "./built/examples.js";

const REPORT = "boxnest-report.html";
const FAILED = 2;

const byId = <T extends HTMLElement = HTMLInputElement>(id: string) => document.getElementById(id) as T;

/** The files and the options of one check. Downloads repeat them, whatever has been typed since. */
interface Check {
  inners: Chosen;
  files: Map<string, Blob>;
  options: string[];
}

let inners: Chosen | undefined;
let checked: Check | undefined;
let report: Blob | undefined;
let running: AbortController | undefined;

/** A name that starts with a dash would be taken for an option. */
const asWord = (path: string) => (path.startsWith("-") ? `./${path}` : path);

function checkOfForm(chosen: Chosen): Check {
  const files = new Map(chosen.files);
  const options: string[] = [];
  for (const name of ["outer", "tolerance"]) {
    const text = byId(name).value.trim();
    if (text) options.push(`--${name}`, text);
  }
  const picked = pickedFiles(byId("outers"));
  if (picked.size > 0) {
    const outers = chosenOf(picked, "your-outers");
    const folder = [...outers.files.keys()].some((path) => files.has(path)) ? "outers/" : "";
    outers.files.forEach((file, path) => files.set(folder + path, file));
    options.push("--outers", asWord(folder + outers.path));
  }
  return { inners: chosen, files, options: [...options, ...splitWords(byId("more").value)] };
}

function say(headline: string, messages = ""): void {
  byId("result").hidden = false;
  byId("headline").textContent = headline;
  byId("messages").textContent = messages.trim();
}

/** Gives nothing if the run was cancelled or broke off, and has then said so. */
async function run(words: string[], files: Map<string, Blob>): Promise<Outcome | undefined> {
  running?.abort();
  const own = new AbortController();
  running = own;
  const total = [...files.values()].reduce((sum, file) => sum + file.size, 0);
  const progress = byId<HTMLProgressElement>("progress");
  const onProgress = (bytesRead: number) => {
    progress.value = bytesRead / total;
    byId("read").textContent = `${(bytesRead / 1e6).toFixed(1)} MB read`;
  };
  progress.removeAttribute("value");
  byId("read").textContent = "Starting…";
  byId("running").hidden = false;
  byId("command").textContent = typed(["boxnest", ...words]);
  try {
    return await runCommand(words, files, onProgress, own.signal);
  } catch (error) {
    if (running !== own) return undefined;
    if (own.signal.aborted) say("Cancelled");
    else say("The browser could not finish this", `${error}\nIf the files are large, use the command, which has more memory.`);
    return undefined;
  } finally {
    if (running === own) byId("running").hidden = true;
  }
}

function button(text: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(document.createElement("button"), { textContent: text, onclick });
}

function choose(options: string): void {
  byId("more").value = `${byId("more").value} ${options}`.trim();
  byId("more").focus();
  scan();
}

async function scan(): Promise<void> {
  if (!inners) return;
  const check = checkOfForm(inners);
  for (const id of ["result", "downloads", "report"]) byId(id).hidden = true;
  byId("choices").replaceChildren();
  byId("result").classList.remove("passed");
  const outcome = await run(["scan", asWord(inners.path), ...check.options, "--html", REPORT], check.files);
  if (!outcome) return;
  checked = check;
  report = outcome.written.get(REPORT);
  const [headline] = (await outcome.output.slice(0, 4096).text()).split("\n");
  say(headline || "Nothing was checked", outcome.messages);
  byId("result").classList.toggle("passed", outcome.status === 0);
  byId("choices").append(...choicesIn(outcome.messages).map((options) => button(options, () => choose(options))));
  if (!report) return;
  byId<HTMLIFrameElement>("report").srcdoc = await report.text();
  byId("report").hidden = false;
  byId("downloads").hidden = false;
}

async function getRepaired({ inners: { path }, files, options }: Check): Promise<void> {
  const name = `repaired-${path}`;
  const outcome = await run(["filter", asWord(path), ...options, ...splitWords(byId("repair").value), "-o", name], files);
  if (!outcome) return;
  say(outcome.status === FAILED ? "No copy was made" : "The repaired copy is among your downloads", outcome.messages);
  if (outcome.status !== FAILED) await downloadAll(name, outcome.written);
}

async function getTable({ inners: { path }, files, options }: Check): Promise<void> {
  const outcome = await run(["scan", asWord(path), ...options, "--csv"], files);
  if (!outcome) return;
  say("The table of outside and invalid records is among your downloads", outcome.messages);
  download("boxnest-table.csv", outcome.output);
}

async function start(files: Map<string, Blob>, outer = ""): Promise<void> {
  if (files.size === 0) return say("Nothing was checked", "That has no files in it.");
  const chosen = chosenOf(files, "your-files");
  const photos = (await hasPhotos(chosen)) ? ["--images", asWord(chosen.path)] : [];
  inners = chosen;
  byId<HTMLFormElement>("settings").reset();
  byId("outer").value = outer;
  byId("more").value = typed(photos);
  byId("chosen").textContent = files.size > 1 ? `${inners.path} (${files.size.toLocaleString("en")} files)` : inners.path;
  byId("settings").hidden = false;
  scan();
}

function fitReport(): void {
  const frame = byId<HTMLIFrameElement>("report");
  const page = frame.contentDocument?.documentElement;
  if (!page) return;
  new ResizeObserver(() => (frame.style.height = `${page.offsetHeight + 4}px`)).observe(page);
  // A file that is dropped on the report would otherwise take the place of this page.
  takeDrops(page);
}

function takeDrops(area: HTMLElement): void {
  area.ondragover = (event) => {
    event.preventDefault();
    document.body.classList.add("dragged-over");
  };
  area.ondragleave = () => document.body.classList.remove("dragged-over");
  area.ondrop = (event) => {
    document.body.classList.remove("dragged-over");
    if (event.target === byId("outers") || !event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    droppedFiles(event.dataTransfer).then(start, (error) => say("Nothing was checked", `${error}`));
  };
}

takeDrops(document.documentElement);
for (const id of ["files", "folder"]) {
  byId(`choose-${id}`).onclick = () => byId(id).click();
  byId(id).onchange = () => {
    start(pickedFiles(byId(id)));
    // The same file can then be chosen again, once it has been mended.
    byId(id).value = "";
  };
}
for (const { title, outer, files } of examples) {
  const blobs = () => new Map(Object.entries(files).map(([path, base64]) => [path, new Blob([bytesOf(base64)])]));
  byId("examples").append(button(title, () => start(blobs(), outer)));
}
byId("settings").onsubmit = (event) => {
  event.preventDefault();
  scan();
};
// There can be only one of the two.
byId("outer").oninput = () => (byId("outers").value = "");
byId("outers").onchange = () => {
  byId("outer").value = "";
  scan();
};
byId("cancel").onclick = () => running?.abort();
byId("report").onload = fitReport;
byId("get-repaired").onclick = () => checked && getRepaired(checked);
byId("get-table").onclick = () => checked && getTable(checked);
byId("get-report").onclick = () => report && download(REPORT, report);
