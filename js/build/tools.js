// What the two builds share.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const JS = join(import.meta.dirname, "..");
export const ROOT = join(JS, "..");

/** Standard output is left to the caller, since `npm pack` prints its file's name there. */
export function run(program, words, env = {}) {
  execFileSync(program, words, { cwd: ROOT, env: { ...process.env, ...env }, stdio: ["ignore", 2, 2] });
}

/** Builds crates to WebAssembly, and returns a function that reads one of the results. */
export function cargo(target, profile, words, env) {
  run("rustup", ["--quiet", "target", "add", target]);
  run("cargo", ["build", "--quiet", "--locked", "--target", target, "--profile", profile, ...words], env);
  const folder = join(process.env.CARGO_TARGET_DIR ?? join(ROOT, "target"), target, profile === "dev" ? "debug" : profile);
  return (name) => readFileSync(join(folder, `${name}.wasm`));
}

export function tsc(...words) {
  run(process.execPath, [join(JS, "node_modules/typescript/bin/tsc"), "--project", JS, ...words]);
}
