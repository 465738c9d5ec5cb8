// Builds the static site. `scripts/site` calls this, and says what it takes.
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { parseArgs } from "node:util";
import { brotliCompressSync, constants } from "node:zlib";
import { build } from "vite";
import { cargo, JS, ROOT } from "./tools.js";

const POLICY = [
  "default-src 'none'",
  "connect-src 'none'",
  "form-action 'none'",
  "base-uri 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src blob:",
  // The report has its styles and its photos within it.
  "style-src 'self' 'unsafe-inline'",
  "img-src data:",
].join("; ");

// Each has a failure that one can see. The labels of the YOLO folder stick out only by their rounding, so it gets one more.
const EXAMPLES = [
  { title: "a YOLO folder", path: "dataset", fields: { tolerance: "1e-6" }, added: { "dataset/labels/train/street.txt": "0 0.93 0.8 0.3 0.25\n" } },
  { title: "a COCO file", path: "instances.json", fields: {} },
  { title: "parks on a map", path: "parks.geojson", fields: { outer: "9.7,53.4,10.3,53.7" } },
  { title: "an OCR page", path: "letter.hocr", fields: { more: "--against parent" } },
];

// SQLite and zstd are written in C.
const C_TOOLS = {
  CC_wasm32_wasip1: "clang",
  AR_wasm32_wasip1: "llvm-ar",
  CFLAGS_wasm32_wasip1: "-isystem /usr/include/wasm32-wasi",
};

const { values, positionals } = parseArgs({ options: { quick: { type: "boolean" } }, allowPositionals: true });
const site = resolve(positionals[0] ?? join(ROOT, "dist/site"));
const source = join(JS, ".site");

function buildPrograms() {
  const features = values.quick ? "shp,images,zip" : "parquet,gpkg,shp,fgb,images,zip,xlsx";
  const words = ["-p", "boxnest-cli", "-p", "boxnest-site-reader", "--no-default-features", "--features", features];
  const read = cargo("wasm32-wasip1", values.quick ? "dev" : "site", words, C_TOOLS);
  // Brotli leaves a quarter less than gzip, but not every browser lets a page unpack it.
  const params = { [constants.BROTLI_PARAM_QUALITY]: values.quick ? 1 : 10, [constants.BROTLI_PARAM_LGWIN]: 24 };
  const packed = brotliCompressSync(read("boxnest"), { params });
  const unpacker = readFileSync(new URL(import.meta.resolve("brotli-dec-wasm/web/bg.wasm")));
  writeModule("program", { packed: packed.toString("base64"), unpacker: unpacker.toString("base64") });
  writeModule("reader", { reader: read("boxnest_site_reader").toString("base64") });
}

function writeModule(file, exported) {
  const lines = Object.entries(exported).map(([name, value]) => `export const ${name} = ${JSON.stringify(value)};\n`);
  writeFileSync(join(source, "built", `${file}.js`), lines.join(""));
}

function exampleOf({ title, path, fields, added = {} }) {
  const examples = join(ROOT, "examples");
  const top = join(examples, path);
  const paths = statSync(top).isFile() ? [top] : readdirSync(top, { recursive: true }).map((name) => join(top, name));
  const files = paths.filter((file) => statSync(file).isFile());
  const entryOf = (file) => {
    const name = relative(examples, file);
    return [name, Buffer.concat([readFileSync(file), Buffer.from(added[name] ?? "")]).toString("base64")];
  };
  return { title, fields, files: Object.fromEntries(files.map(entryOf)) };
}

/** The server's page, with another backend, and a link to the other page in place of that to the API. */
function addTwoBoxes() {
  const command = join(ROOT, "crates/boxnest-cli/src");
  const read = (name) => readFileSync(join(command, name), "utf8");
  const write = (name, text) => writeFileSync(join(source, name), text);
  mkdirSync(join(source, "assets"));
  for (const name of readdirSync(join(command, "server")).filter((it) => it.endsWith(".js"))) {
    write(`assets/${name}`, read(`server/${name}`));
  }
  write("assets/backend.js", 'export * from "../backend.ts";\n');
  write("assets/theme.css", read("theme.css"));
  write("assets/page.css", read("theme.css") + read("server/page.css"));
  const page = read("server/page.html").replace('<a href="openapi.json">HTTP API</a>', "");
  write("boxes.html", page.replace("</header>", '  <a href="./">Your files</a>\n  </header>'));
}

const policy = {
  name: "policy",
  transformIndexHtml: (html) =>
    html.replace('<meta charset="utf-8">', `$&\n<meta http-equiv="Content-Security-Policy" content="${POLICY}">`),
};

// The unpacker names its own file, which the page may not fetch. `program.js` has its bytes.
const noLooseModules = {
  name: "no-loose-modules",
  generateBundle: (_, bundle) => Object.keys(bundle).filter((name) => name.endsWith(".wasm")).forEach((name) => delete bundle[name]),
};

rmSync(source, { recursive: true, force: true });
cpSync(join(JS, "site"), source, { recursive: true });
buildPrograms();
writeModule("examples", { examples: EXAMPLES.map(exampleOf) });
addTwoBoxes();
await build({
  root: source,
  base: "./",
  logLevel: "warn",
plugins: [policy, noLooseModules],
  resolve: { alias: { boxnest: join(JS, "dist/index.js") } },
  build: {
    outDir: site,
    // A folder elsewhere may have the user's own files in it.
    emptyOutDir: ["dist/site", "target/quick-site"].includes(relative(ROOT, site)),
    modulePreload: false,
    chunkSizeWarningLimit: Infinity,
    rollupOptions: { input: ["index.html", "boxes.html"].map((name) => join(source, name)) },
  },
});
rmSync(source, { recursive: true });
console.log(site);
