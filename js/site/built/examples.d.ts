// The build writes `examples.js`. The files are in Base64, by their paths.
/** What an example types into the form, by the ids of its fields. */
export type Fields = Record<string, string>;
export const examples: { title: string; fields: Fields; files: Record<string, string> }[];
