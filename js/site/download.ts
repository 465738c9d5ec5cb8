import { downloadZip } from "client-zip";

export function download(name: string, blob: Blob): void {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(blob);
  link.click();
  // The browser reads it a little later.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** Offers the file `name` as it is. A folder, or a Shapefile with its other files, is offered as a zip. */
export async function downloadAll(name: string, files: Map<string, Blob>): Promise<void> {
  const only = files.size === 1 && files.get(name);
  if (only) return download(name, only);
  const entries = [...files].map(([path, input]) => ({ name: path, input }));
  download(`${name.replace(/\.shp$/i, "")}.zip`, await downloadZip(entries).blob());
}
