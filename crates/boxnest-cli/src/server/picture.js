// Draws two boxes and their verdict.

const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]];
const INDEX = { min_x: 0, min_y: 1, max_x: 2, max_y: 3 };

function set(node, attributes) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  return node;
}

function shape(tag, attributes, ...children) {
  const node = set(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes);
  node.append(...children);
  return node;
}

/** The least of 1, 2, 5, 10, 20 … that is no smaller than `size`. */
export function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return [1, 2, 5, 10].map((times) => times * power).find((step) => step >= size);
}

/** The nearest multiple of `step`, without the noise of the product. */
export const snap = (value, step) => Number((Math.round(value / step) * step).toPrecision(15));

/** A rectangle on the screen, grown about its middle to at least this size. */
function atLeast(size, at) {
  return at.map((value, i) => {
    const [other, outward] = [at[i ^ 2], Math.sign(value - at[i ^ 2]) || (i < 2 ? -1 : 1)];
    return value + (outward * Math.max(size - Math.abs(value - other), 0)) / 2;
  });
}

function rectangle([x0, y0, x1, y1]) {
  return { x: Math.min(x0, x1), y: Math.min(y0, y1), width: Math.abs(x1 - x0), height: Math.abs(y1 - y0) };
}

const overlap = (a, b) => a.x < b.x + b.width + 6 && b.x < a.x + a.width + 6 && a.y < b.y + b.height && b.y < a.y + a.height;
const outline = ([x0, y0, x1, y1]) => `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;

/** A number as the verdict has it, unless that is too long for the picture. */
const short = (value) => (`${value}`.length <= 14 ? value : `about ${Number(value.toPrecision(3))}`);

export class Picture {
  boxes = {};
  answer = {};
  /** The centre, and the units in one pixel. */
  view = null;
  isDragged = false;

  constructor(svg) {
    this.svg = svg;
    for (const box of ["outer", "inner"]) {
      for (const corner of CORNERS) {
        const circles = [shape("circle", { r: 5 }), shape("circle", { r: 14, class: "grip" })];
        const handle = shape("g", { "data-box": box, "data-corner": corner }, ...circles);
        // A small inner on the outer's corner is held by its pad, so that lies above the outer's grips.
        if (box === "outer") this.part("inner-pad").before(handle);
        else this.part("handles").append(handle);
      }
    }
    new ResizeObserver(() => this.draw()).observe(svg);
  }

  part(id) {
    return this.svg.getElementById(id);
  }

  show(typed, yDown, keepView) {
    if (!keepView) this.view = null;
    for (const [box, texts] of Object.entries(typed)) {
      const bounds = texts.map((text) => (text === "" ? NaN : Number(text.replace(/[−–]/g, "-"))));
      this.boxes[box] = bounds.every(Number.isFinite) ? bounds : null;
    }
    this.up = yDown ? -1 : 1;
    this.draw();
  }

  explain(answer) {
    this.answer = answer;
    this.draw();
  }

  /** Moves the view only where the boxes have left it or become small in it, and never in a drag. */
  fit() {
    this.size = [this.svg.clientWidth, this.svg.clientHeight];
    const drawn = Object.values(this.boxes).filter(Boolean);
    if (this.isDragged || drawn.length === 0) return;
    const along = (axis) => drawn.flatMap((bounds) => [bounds[axis], bounds[axis + 2]]);
    const [lows, highs] = [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...along(axis))));
    const need = (centre) => Math.max(...[0, 1].map((axis) => {
      const reach = Math.max(highs[axis] / 2 - centre[axis] / 2, centre[axis] / 2 - lows[axis] / 2);
      return reach / (this.size[axis] / 4);
    }));
    const filled = this.view && need(this.view.centre) / this.view.unit;
    if (filled > 0.3 && filled < 0.94) return;
    const centre = [0, 1].map((axis) => lows[axis] / 2 + highs[axis] / 2);
    this.view = { centre, unit: Math.max(need(centre) / 0.66 || 0.05, 1e-300) };
  }

  toScreen(value, axis) {
    const offset = (value / 2 - this.view.centre[axis] / 2) / (this.view.unit / 2);
    return this.size[axis] / 2 + (axis === 0 ? offset : -this.up * offset);
  }

  onScreen(bounds) {
    return bounds.map((value, i) => this.toScreen(value, i % 2));
  }

  draw() {
    this.fit();
    if (!this.view) return;
    this.drawGrid();
    const marks = this.answer.edges ? this.overshoots() : [];
    for (const [box, bounds] of Object.entries(this.boxes)) {
      for (const node of this.svg.querySelectorAll(`[data-box=${box}]`)) set(node, { display: bounds ? "inline" : "none" });
      if (!bounds) continue;
      const at = this.onScreen(bounds);
      const isInverted = bounds[0] > bounds[2] || bounds[1] > bounds[3];
      set(this.part(`${box}-box`), rectangle(atLeast(1, at))).classList.toggle("invalid", isInverted);
      // A small box gets room to be seen and held by, and its grips stand back from that.
      const { width, height } = rectangle(at);
      const [isThin, isTiny] = [Math.min, Math.max].map((pick) => pick(width, height) < 12);
      set(this.part(`${box}-pad`), { ...rectangle(atLeast(24, at)), display: isThin || Math.max(width, height) < 48 ? "inline" : "none", class: isTiny ? "marker" : "" });
      const grips = atLeast(48, at);
      this.svg.querySelectorAll(`g[data-box=${box}]`).forEach((handle, i) => {
        set(handle, { transform: `translate(${CORNERS[i].map((bound) => grips[bound])})` });
      });
      const { x, y } = rectangle(grips);
      const isAbove = box === "outer" || Math.min(width, height) < 48;
      marks.push(shape("text", { x: x + 9, y: isAbove ? y - 8 : y + 19, class: `name-${box}` }, isInverted ? `${box}: inverted` : box));
    }
    this.part("marks").replaceChildren(...marks);
    this.untangle();
  }

  /** Moves each label into the picture and off the others. An axis's label gives way. */
  untangle() {
    const placed = [];
    const isFree = (box) => box.x >= 0 && box.y >= 0 && box.x + box.width <= this.size[0] &&
      box.y + box.height <= this.size[1] && !placed.some((other) => overlap(box, other));
    for (const [part, shifts] of [["marks", [0, -1, 1, -2, 2, -3, 3, -4, 4]], ["grid", [0]]]) {
      for (const label of this.part(part).querySelectorAll("text")) {
        const [letters, halo] = [label.getBBox(), part === "grid" ? 0 : 2];
        const [x, y, width, height] = [letters.x - halo, letters.y - halo, letters.width + 2 * halo, letters.height + 2 * halo];
        const left = part === "grid" ? x : Math.max(Math.min(x, this.size[0] - width - halo), halo);
        const place = shifts.map((lines) => ({ x: left, y: y + lines * (height + 1), width, height })).find(isFree);
        if (place) placed.push(place);
        if (place) set(label, { transform: `translate(${place.x - x} ${place.y - y})` });
        else label.remove();
      }
    }
  }

  drawGrid() {
    const [nodes, step] = [[], roundStep(this.view.unit * 48)];
    for (const axis of [0, 1]) {
      const middle = Math.round(this.view.centre[axis] / step);
      for (let nth = -12; nth <= 12; nth++) {
        const value = snap((middle + nth) * step, step);
        const at = this.toScreen(value, axis);
        if (!(at > 24 && at < this.size[axis] - 20)) continue;
        nodes.push(shape("path", { d: axis === 0 ? `M${at} 0V${this.size[1]}` : `M0 ${at}H${this.size[0]}` }));
        nodes.push(shape("text", axis === 0 ? { x: at + 3, y: this.size[1] - 6 } : { x: 2, y: at - 3 }, value));
      }
    }
    this.part("grid").replaceChildren(...nodes);
  }

  overshoots() {
    const { edges, failed } = this.answer;
    const [outer, inner] = ["outer", "inner"].map((box) => this.onScreen(Object.keys(INDEX).map((name) => edges[name][box])));
    return failed.flatMap((name) => {
      const [i, { side, margin }] = [INDEX[name], edges[name]];
      const [low, high] = [inner[i], inner[i ^ 2]].sort((a, b) => a - b);
      const [line, beyond] = [inner.with(i ^ 2, inner[i]), inner.with(i ^ 2, Math.min(Math.max(outer[i], low), high))];
      const [dx, dy] = { left: [-9, 5], right: [9, 5], top: [0, -10], bottom: [0, 20] }[side];
      const text = `out by ${margin === null ? "over 1e308" : short(-margin)}`;
      const half = text.length * 4;
      const beside = (line[0] + line[2]) / 2 + dx + Math.sign(dx) * half;
      const x = Math.min(Math.max(beside, half), this.size[0] - half);
      // With no room beside an upright edge, the label goes above it.
      const y = dx && x !== beside ? Math.min(line[1], line[3]) - 12 : (line[1] + line[3]) / 2 + dy;
      return [
        shape("path", { d: outline(beyond), class: "overshoot" }),
        shape("path", { d: outline(line), class: "failed" }),
        shape("text", { x, y, class: "by", "text-anchor": "middle" }, text),
      ];
    });
  }
}
