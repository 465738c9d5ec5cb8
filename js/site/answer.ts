// What a scan has answered, from its JSON and its report.
import type { Chosen } from "./chosen.ts";
import type { Outcome } from "./command.ts";

export const REPORT = "boxnest-report.html";

/** An error or a doubt. */
export interface Remark {
  code: string;
  message: string;
  choices: { arguments: string[]; about: string }[];
}

export interface Answer {
  status: number;
  messages: string;
  headline: string;
  /** It is missing if no record was read. */
  report?: Blob;
  remarks: Remark[];
  formats: string[];
  images?: { read: number; missing: number };
  /** What the other commands can do with the files, such as `clip` and `slice`. */
  abilities: string[];
  /** The box around all records. */
  extent: string;
}

/** A way forward: a button's words, and the options that it adds. */
export interface Way {
  title: string;
  words: string[];
}

export async function answerOf({ status, output, messages, written }: Outcome): Promise<Answer> {
  const lastLine = (await output.text()).trim().split("\n").at(-1) ?? "";
  const json = lastLine.startsWith("{") ? JSON.parse(lastLine) : {};
  const report = json.total > 0 ? written.get(REPORT) : undefined;
  const page = new DOMParser().parseFromString((await report?.text()) ?? "", "text/html");
  const data = (name: string) => page.querySelector<HTMLMetaElement>(`meta[name=${name}]`)?.content ?? "";
  return {
    status,
    messages,
    headline: page.querySelector("h1")?.textContent ?? "Nothing was checked",
    report,
    remarks: json.type === "error" ? [json] : [...(json.errors ?? []), ...(json.doubts ?? [])],
    formats: (json.read_as ?? []).map(({ format }: { format: string }) => format),
    images: json.images,
    abilities: data("abilities").split(" "),
    extent: data("extent"),
  };
}

function titleOf([option, ...values]: string[], about: string): string {
  if (option === "--allow") return "Go on all the same";
  if (option.endsWith("-layer")) return `Read ${values[0]}`;
  return about ? `Read ${about}` : [option, ...values].join(" ");
}

/** Of these, the user can take one. */
export function waysFrom({ code, message, choices }: Remark, { path, files }: Chosen): Way[] {
  if (code === "not-a-rectangle") return [{ title: "Use the box around each outer", words: ["--outer-envelopes"] }];
  const ways = choices.map((choice) => ({ title: titleOf(choice.arguments, choice.about), words: choice.arguments }));
  const broken = [...files.keys()].find((file) => file !== path && message.startsWith(`${file}:`));
  if (broken?.startsWith(`${path}/`) && code !== "no-outer") {
    const within = broken.slice(path.length + 1);
    ways.push({ title: `Leave out ${within}`, words: ["--exclude", `/${within.replace(/[\\*?[\]{}!# ]/g, "\\$&")}`] });
  }
  return ways;
}
