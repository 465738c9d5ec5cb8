// Builds the package into dist/.
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cargo, JS, ROOT, tsc } from "./tools.js";

const read = cargo("wasm32-unknown-unknown", "package-module", ["-p", "boxnest-wasm"]);
rmSync(join(JS, "dist"), { recursive: true, force: true });
// Comments help in an editor, which reads the declarations.
tsc("--emitDeclarationOnly");
tsc("--removeComments", "--declaration", "false");
// With one character for each byte, gzip packs it a fifth smaller than it does Base64.
const ESCAPES = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\0": "\\x00" };
const text = [...read("boxnest_wasm").toString("latin1")].map((character) => ESCAPES[character] ?? character).join("");
writeFileSync(join(JS, "dist/binary.js"), `export const binary = "${text}";\n`);
copyFileSync(join(ROOT, "LICENSE-MIT"), join(JS, "dist/LICENSE-MIT"));
