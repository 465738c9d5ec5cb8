/** The command for WASI, packed with Brotli, in Base64. `build/site.js` writes the scripts of this folder. */
export const packed: string;
/** The WebAssembly of `brotli-dec-wasm`, in Base64. */
export const unpacker: string;
