// What the page shows of a run.
import { runCommand, type Outcome, type Progress } from "./command.ts";
import { typed } from "./words.ts";

export const byId = <T extends HTMLElement = HTMLInputElement>(id: string): T => document.getElementById(id) as T;

let running: AbortController | undefined;

export const cancel = (): void => running?.abort();

export function button(text: string, onclick: () => void): HTMLButtonElement {
  return Object.assign(document.createElement("button"), { textContent: text, onclick });
}

/** The `tone` is the colour of the result: a question is neither good nor bad. */
export function say(headline: string, messages = "", tone: "passed" | "asking" | "failed" = "failed"): void {
  byId("result").hidden = false;
  byId("result").className = `card ${tone}`;
  byId("headline").textContent = headline;
  byId("messages").textContent = messages.trim();
}

export function showProgress({ share, words }: Progress): void {
  const bar = byId<HTMLProgressElement>("progress");
  if (share === undefined) bar.removeAttribute("value");
  else bar.value = share;
  byId("read").textContent = words;
  byId("running").hidden = false;
}

function explain(error: unknown, retry: () => void): void {
  const text = String(error);
  if (/NotReadableError|NotFoundError/.test(text)) {
    say("A file has changed since you chose it", "The browser reads a file only as it was then. Drop it here again, or choose it again.");
    byId("choices").replaceChildren(button("Choose the files again", () => byId("files").click()));
    return;
  }
  if (text.includes("ProgramNotLoaded")) say("The program could not be loaded", "It is fetched once, at the first check. Go online, and try again.");
  else say("The browser could not finish this", `${text}\nIf the files are large, use the command, which has more memory.`);
  byId("choices").replaceChildren(button("Try again", () => retry()));
}

/** Gives nothing if the run was cancelled or broke off, and has then said so. */
export async function run(words: string[], files: Map<string, Blob>, retry: () => void): Promise<Outcome | undefined> {
  running?.abort();
  const own = new AbortController();
  running = own;
  showProgress({ words: "Starting…" });
  // The page asks for JSON, and people would not.
  byId("command").textContent = typed(["boxnest", ...words.filter((word) => !["--json", "--summary"].includes(word))]);
  try {
    return await runCommand(words, files, showProgress, own.signal);
  } catch (error) {
    if (running !== own) return undefined;
    if (own.signal.aborted) say("Cancelled");
    else explain(error, retry);
    return undefined;
  } finally {
    if (running === own) byId("running").hidden = true;
  }
}

/** A link within a frame that has no address of its own would load this page into it. */
export function fitReport(frame: HTMLIFrameElement): void {
  const page = frame.contentDocument;
  if (!page) return;
  new ResizeObserver(() => (frame.style.height = `${page.documentElement.offsetHeight + 4}px`)).observe(page.documentElement);
  for (const link of page.querySelectorAll<HTMLAnchorElement>("a[href^='#']")) {
    link.onclick = (event) => {
      event.preventDefault();
      page.querySelector(link.getAttribute("href") ?? "")?.scrollIntoView();
    };
  }
}
