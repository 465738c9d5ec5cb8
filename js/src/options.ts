// The options that calls take. One that is misspelt must not be ignored.

/** Widens the outer on every side, by an amount or by a share of its size such as `"2%"`. Below zero, it demands room. */
export type Tolerance = number | `${number}%`;

/** An amount, and whether that is in hundredths of the outer's size. */
export type Room = [number, boolean];

export function known<Options extends object>(options: Options, names: (keyof Options & string)[]): Options {
  if (typeof options !== "object" || options === null) throw new TypeError(`expected options such as { ${names[0]}: … }`);
  for (const name of Object.keys(options)) {
    if (!(names as string[]).includes(name)) throw new TypeError(`"${name}" is no option here; use ${names.join(" or ")}`);
  }
  return options;
}

export function roomOf(tolerance: Tolerance = 0): Room {
  const isPercent = typeof tolerance === "string" && /\d\.?\s*%$/.test(tolerance);
  const amount = isPercent ? Number(tolerance.slice(0, -1)) : tolerance;
  if (!Number.isFinite(amount)) throw new RangeError('a tolerance is a finite number, or a share such as "2%"');
  return [amount as number, isPercent];
}

/** The module takes 0 for none. */
export function widthOfWorld(wrap?: number): number {
  if (wrap !== undefined && !(Number.isFinite(wrap) && wrap > 0)) throw new RangeError("wrap is the width of the world, such as 360");
  return wrap ?? 0;
}
