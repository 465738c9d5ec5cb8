/** The command for WASI, packed with gzip, in Base64. `build/site.js` writes the scripts of this folder. */
export const packed: string;
