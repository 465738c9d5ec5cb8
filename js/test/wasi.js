#!/usr/bin/env -S node --no-warnings --no-turbo-fast-api-calls
// Runs the command for WASI that BOXNEST_WASM names, as if it were the native one.
import { readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { WASI } from "node:wasi";

const env = { PWD: process.cwd(), TMPDIR: tmpdir() };
const host = new WASI({ version: "preview1", args: process.argv.slice(1), env, preopens: { "/": "/" } });
const program = new WebAssembly.Module(readFileSync(process.env.BOXNEST_WASM));
process.exitCode = host.start(new WebAssembly.Instance(program, host.getImportObject()));
