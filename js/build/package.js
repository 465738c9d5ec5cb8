// Builds the package into dist/.
import { copyFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "vite";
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

// The CommonJS entry is for Node and Jest. It reads the module out of `binary.js`, since a second copy would double the package.
const BINARY_FROM_ITS_FILE = `
const source = require("node:fs").readFileSync(require("node:path").join(__dirname, "binary.js"), "utf8");
export const binary = require("node:vm").runInNewContext(source.slice(source.indexOf('"')));`;
await build({
  configFile: false,
  logLevel: "error",
  plugins: [{ name: "binary", enforce: "pre", load: (id) => (id.endsWith("/binary.js") ? BINARY_FROM_ITS_FILE : null) }],
  build: {
    outDir: join(JS, "dist"),
    emptyOutDir: false,
    minify: false,
    lib: { entry: join(JS, "dist/index.js"), formats: ["cjs"], fileName: () => "index.cjs" },
    // Jest's imitation of a browser has neither of these.
    rolldownOptions: { external: /^node:/, output: { intro: 'const { TextDecoder, TextEncoder } = require("node:util");' } },
  },
});
copyFileSync(join(ROOT, "LICENSE-MIT"), join(JS, "dist/LICENSE-MIT"));
