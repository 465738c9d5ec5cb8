/** Each has its files by their paths, in Base64. */
export const examples: { title: string; outer: string; files: Record<string, string> }[];
