// The page "Your files": it turns the form into a command line, and shows what the command answers.
import { answerOf, REPORT, waysFrom, type Answer, type Way } from "./answer.ts";
import { chosenOf, droppedFiles, hasPhotos, pickedFiles, type Chosen } from "./chosen.ts";
import { bytesOf } from "./command.ts";
import { adviceFor, copiesOf, type Check } from "./copies.ts";
import { download, downloadAll } from "./download.ts";
import { button, byId, cancel, fitReport, run, say, showProgress } from "./view.ts";
import { asWord, splitWords, typed } from "./words.ts";
import { examples, type Fields } from "./built/examples.js";

const FAILED = 2;
const INCOMPLETE = 3;
const EVERYWHERE = "-1e300,-1e300,1e300,1e300";

/** The ways forward from one error or doubt. They stay on the page, so that the user can take another. */
interface Question {
  ways: Way[];
  taken?: Way;
}

let inners: Chosen | undefined;
let questions = new Map<string, Question>();
/** The check whose answer is on the screen. */
let shown: { check: Check; answer: Answer } | undefined;

function checkOfForm(chosen: Chosen): Check {
  const files = new Map(chosen.files);
  const comparing: string[] = [];
  for (const name of ["outer", "tolerance"]) {
    const text = byId(name).value.trim();
    if (text) comparing.push(`--${name}`, text);
  }
  const picked = pickedFiles(byId("outers"));
  if (picked.size > 0) {
    const outers = chosenOf(picked, "your-outers");
    const folder = [...outers.files.keys()].some((path) => files.has(path)) ? "outers/" : "";
    outers.files.forEach((file, path) => files.set(folder + path, file));
    comparing.push("--outers", asWord(folder + outers.path));
  }
  const answers = [...questions.values()].flatMap(({ taken }) => taken?.words ?? []);
  return { path: chosen.path, files, comparing, reading: [...splitWords(byId("more").value), ...answers] };
}

const scanWords = ({ path, comparing, reading }: Check) => ["scan", asWord(path), ...comparing, ...reading];

async function ask(check: Check): Promise<Answer | undefined> {
  const outcome = await run([...scanWords(check), "--html", REPORT, "--json", "--summary"], check.files, scan);
  return outcome && answerOf(outcome);
}

function showQuestions(chosen: Chosen, { remarks }: Answer): void {
  for (const ways of remarks.map((remark) => waysFrom(remark, chosen))) {
    const key = JSON.stringify(ways.map(({ words }) => words));
    if (!questions.has(key)) questions.set(key, { ways });
  }
  const buttonOf = (question: Question, way: Way) => {
    const made = button(way.title, () => {
      question.taken = question.taken === way ? undefined : way;
      scan();
    });
    return Object.assign(made, { title: typed(way.words), ariaPressed: String(question.taken === way) });
  };
  byId("choices").replaceChildren(...[...questions.values()].flatMap((it) => it.ways.map((way) => buttonOf(it, way))));
}

async function askForOuter(check: Check): Promise<void> {
  const answer = await ask({ ...check, comparing: ["--outer", EVERYWHERE] });
  if (!answer || !inners) return;
  const extent = answer.extent ? `The records lie within ${answer.extent}.\n` : "";
  const order = answer.abilities.includes("tiles") ? "west,south,east,north" : "min_x,min_y,max_x,max_y";
  say("Which area should they lie in?", `${extent}Type it under Outer, as ${order}, or choose a file of outers.`, "asking");
  byId("command").textContent = typed(["boxnest", ...scanWords(check), "--outer", "BOX"]);
  byId("outer").placeholder = order;
  byId("outer").focus();
}

async function show(chosen: Chosen, check: Check, answer: Answer): Promise<void> {
  showQuestions(chosen, answer);
  if (!answer.report && answer.remarks.some(({ code }) => code === "no-outer")) return askForOuter(check);
  say(answer.headline, answer.messages, answer.status === 0 ? "passed" : "failed");
  if (!answer.report) return;
  shown = { check, answer };
  const select = byId<HTMLSelectElement>("repair");
  const before = select.value;
  const titles = copiesOf(check, answer).map(({ title }) => title);
  select.replaceChildren(...titles.map((title) => new Option(title, title, false, title === before)));
  byId<HTMLIFrameElement>("report").srcdoc = await answer.report.text();
  byId("report").hidden = false;
  byId("downloads").hidden = false;
}

/** `mend` may change the form in the light of a first answer, and then says so. */
async function scan(mend?: (answer: Answer) => boolean): Promise<void> {
  const chosen = inners;
  if (!chosen) return;
  const check = checkOfForm(chosen);
  shown = undefined;
  for (const id of ["result", "downloads", "report"]) byId(id).hidden = true;
  const answer = await ask(check);
  if (!answer) return;
  return mend?.(answer) ? scan() : show(chosen, check, answer);
}

/** Checks again if the form has changed, so that a download is of what the screen shows. */
async function current(): Promise<typeof shown> {
  const isSame = (a: Check, b: Check) => typed(scanWords(a)) === typed(scanWords(b));
  if (inners && !(shown && isSame(shown.check, checkOfForm(inners)))) await scan();
  return shown;
}

async function getCopy(): Promise<void> {
  const { check, answer } = (await current()) ?? {};
  if (!check || !answer) return;
  const copy = copiesOf(check, answer)[byId<HTMLSelectElement>("repair").selectedIndex];
  const outcome = await run(copy.words, check.files, getCopy);
  if (!outcome) return;
  if (outcome.status === FAILED) return say("No copy was made", outcome.messages);
  const messages = `${adviceFor(copy, outcome.written, answer)}\n${outcome.messages}`;
  if (outcome.status === INCOMPLETE) say("A copy is among your downloads, but some records could not be checked or repaired", messages);
  else say("The copy is among your downloads", messages, "passed");
  await downloadAll(copy.name, outcome.written);
}

async function getTable(): Promise<void> {
  const { check } = (await current()) ?? {};
  const outcome = check && (await run([...scanWords(check), "--csv"], check.files, getTable));
  if (!outcome) return;
  say("The table of outside and invalid records is among your downloads", outcome.messages, outcome.status === 0 ? "passed" : "failed");
  download("boxnest-table.csv", outcome.output);
}

async function getReport(): Promise<void> {
  const report = (await current())?.answer.report;
  if (report) download(REPORT, report);
}

/** Takes back what the page has assumed of new files, if the first answer shows it to be wrong. */
function dropWrongAssumptions({ images, report, abilities, remarks }: Answer): boolean {
  const areOthersPhotos = byId("more").value !== "" && (images ? images.missing > images.read : remarks.some(({ code }) => code === "unfit-option"));
  if (areOthersPhotos) byId("more").value = "";
  // Labels and pages have their own outers, and the one that was kept is of some map.
  const hasOwnOuters = report !== undefined && !abilities.includes("split") && (byId("outer").value || byId("outers").value) !== "";
  if (hasOwnOuters) byId("outer").value = byId("outers").value = "";
  return areOthersPhotos || hasOwnOuters;
}

/** An example brings its own fields. Other files keep the outer of the last. */
async function start(files: Map<string, Blob>, fields?: Fields): Promise<void> {
  byId("running").hidden = true;
  if (files.size === 0) return say("Nothing was checked", "That has no files in it.");
  const chosen = chosenOf(files, "your-files");
  const photos = (await hasPhotos(chosen)) ? ["--images", asWord(chosen.path)] : [];
  inners = chosen;
  questions = new Map();
  if (fields) byId<HTMLFormElement>("settings").reset();
  byId("more").value = typed(photos);
  byId("tolerance").value = "";
  for (const [id, text] of Object.entries(fields ?? {})) byId(id).value = text;
  byId("repair").replaceChildren();
  byId("chosen").textContent = files.size > 1 ? `${inners.path} (${files.size.toLocaleString("en")} files)` : inners.path;
  byId("settings").hidden = false;
  const scanned = scan(fields ? undefined : dropWrongAssumptions);
  byId("running").scrollIntoView({ block: "nearest" });
  await scanned;
  if (document.activeElement !== byId("outer")) byId("result").scrollIntoView({ block: "nearest" });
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
    const onCount = (count: number) => showProgress({ words: `${count.toLocaleString("en")} files found…` });
    onCount(0);
    droppedFiles(event.dataTransfer, onCount).then(start, (error) => {
      byId("running").hidden = true;
      say("Nothing was checked", `${error}`);
    });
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
for (const { title, fields, files } of examples) {
  const blobs = () => new Map(Object.entries(files).map(([path, base64]) => [path, new Blob([bytesOf(base64)])]));
  byId("examples").append(button(title, () => start(blobs(), fields)));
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
byId("cancel").onclick = cancel;
byId("report").onload = () => {
  const frame = byId<HTMLIFrameElement>("report");
  fitReport(frame);
  // A file that is dropped on the report would otherwise take the place of this page.
  if (frame.contentDocument) takeDrops(frame.contentDocument.documentElement);
};
byId("get-repaired").onclick = getCopy;
byId("get-table").onclick = getTable;
byId("get-report").onclick = getReport;
