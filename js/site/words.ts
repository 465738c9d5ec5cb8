// The words of a command line, as a shell takes them.

export function typed(words: string[]): string {
  const quoted = (word: string) => (/^[\w%+,./:=@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return words.map(quoted).join(" ");
}

export function splitWords(text: string): string[] {
  const words = text.match(/(?:'[^']*'|"[^"]*"|\\.|\S)+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, "$1$2$3"));
}

/** The options that a refusal offers, each as it would be typed. */
export function choicesIn(messages: string): string[] {
  // A reading has a line of its own, on which two spaces end its options.
  const readings = [...messages.matchAll(/^ {2}(--(?:'[^']*'|\\'|[^\s']| (?! ))+)/gm)].map((match) => match[1]);
  const layers = [...messages.matchAll(/ (?:layers|sheets) "(.*)"; choose one with (--[\w-]+) NAME/g)].flatMap(([, names, option]) =>
    names.split('", "').map((name) => typed([option, name])),
  );
  return [...new Set([...readings, ...layers])];
}
