export type EdgeName = "min_x" | "max_x" | "min_y" | "max_y";

/** One thing that is wrong with a box. */
export interface Fault {
  code: "not_finite" | "inverted";
  box: "outer" | "inner";
  field: EdgeName;
  message: string;
}

/** A box has a bound that is no finite number, or a min that is greater than its max. It gets no verdict. */
export class InvalidBox extends RangeError {
  override name = "InvalidBox";

  /** `row` is the box's position, if it is one of many. */
  constructor(readonly errors: Fault[], readonly row: number | null) {
    const messages = new Set(errors.map((error) => error.message));
    super((row === null ? "" : `row ${row}: `) + [...messages].join(". "));
  }
}
