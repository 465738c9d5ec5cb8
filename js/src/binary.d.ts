// The build writes `binary.js`, which has the WebAssembly module with one character for each byte.
export const binary: string;
