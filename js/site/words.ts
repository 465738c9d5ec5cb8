// The words of a command line, as a shell takes them.

export function typed(words: string[]): string {
  const quoted = (word: string) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return words.map(quoted).join(" ");
}

export function splitWords(text: string): string[] {
  const words = text.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3"));
}

/** A name that starts with a dash would be taken for an option. */
export const asWord = (path: string): string => (path.startsWith("-") ? `./${path}` : path);
