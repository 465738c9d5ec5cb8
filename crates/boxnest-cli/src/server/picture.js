// Draws two boxes and the server's answer, and lets them be dragged or moved by keys.

const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]];
const INDEX = { min_x: 0, min_y: 1, max_x: 2, max_y: 3 };
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowDown: [1, -1], ArrowUp: [1, 1] };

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
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(size));
  return [1, 2, 5, 10].map((times) => times * power).find((step) => step >= size);
}

const tidy = (number) => Number(number.toPrecision(14));
const outline = ([x0, y0, x1, y1]) => `M${x0} ${y0}H${x1}V${y1}H${x0}Z`;

export class Picture {
  boxes = {};
  answer = {};
  /** The centre, and the units in one pixel. */
  view = null;
  drag = null;

  constructor(svg, onChange) {
    Object.assign(this, { svg, onChange });
    for (const box of ["outer", "inner"]) {
      for (const corner of CORNERS) {
        const circles = [shape("circle", { r: 5 }), shape("circle", { r: 14, class: "grip" })];
        this.part("handles").append(shape("g", { "data-box": box, "data-corner": corner }, ...circles));
      }
    }
    svg.onpointerdown = (event) => this.grab(event);
    svg.onpointermove = (event) => this.drag && this.pull(event);
    svg.onlostpointercapture = () => {
      this.drag = null;
      this.draw();
    };
    svg.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => this.draw()).observe(svg);
  }

  part(id) {
    return this.svg.getElementById(id);
  }

  show(typed, yDown) {
    for (const [box, texts] of Object.entries(typed)) {
      const bounds = texts.map((text) => (text === "" ? NaN : Number(text)));
      this.boxes[box] = bounds.every(Number.isFinite) ? bounds : null;
    }
    this.up = yDown ? -1 : 1;
    this.draw();
  }

  explain(answer) {
    this.answer = answer;
    this.draw();
  }

  forgetView() {
    this.view = null;
  }

  /** Moves the view only where the boxes have left it or become small in it, and never in a drag. */
  fit() {
    this.size = [this.svg.clientWidth, this.svg.clientHeight];
    const drawn = Object.values(this.boxes).filter(Boolean);
    if (this.drag || drawn.length === 0) return;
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
      const [x, y] = [Math.min(at[0], at[2]), Math.min(at[1], at[3])];
      const [width, height] = [at[2] - at[0], at[3] - at[1]].map((side) => Math.max(Math.abs(side), 1));
      set(this.part(`${box}-box`), { x, y, width, height });
      this.svg.querySelectorAll(`g[data-box=${box}]`).forEach((handle, i) => {
        set(handle, { transform: `translate(${CORNERS[i].map((bound) => at[bound])})` });
      });
      marks.push(shape("text", { x: x + 9, y: box === "outer" ? y - 8 : y + 19, class: `name-${box}` }, box));
    }
    this.part("marks").replaceChildren(...marks);
  }

  drawGrid() {
    const [nodes, step] = [[], roundStep(this.view.unit * 48)];
    for (const axis of [0, 1]) {
      const middle = Math.round(this.view.centre[axis] / step);
      for (let nth = -12; nth <= 12; nth++) {
        const value = tidy((middle + nth) * step);
        const at = this.toScreen(value, axis);
        if (!(at > 24 && at < this.size[axis] - 20)) continue;
        nodes.push(shape("path", { d: axis === 0 ? `M${at} 0V${this.size[1]}` : `M0 ${at}H${this.size[0]}` }));
        // Long numbers would run into each other.
        if (axis === 0 && (middle + nth) % Math.ceil(String(step).length / 4) !== 0) continue;
        nodes.push(shape("text", axis === 0 ? { x: at + 3, y: this.size[1] - 4 } : { x: 2, y: at - 3 }, value));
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
      const text = `out by ${margin === null ? "over 1e308" : Number((-margin).toPrecision(6))}`;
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

  grab(event) {
    const { box, corner } = event.target.closest("[data-box]")?.dataset ?? {};
    if (!box) return;
    const moved = corner?.split(",").map(Number) ?? [0, 1, 2, 3];
    this.drag = { box, moved, from: [event.clientX, event.clientY], bounds: this.boxes[box] };
    this.svg.setPointerCapture(event.pointerId);
  }

  pull(event) {
    const { box, moved, from, bounds } = this.drag;
    const step = roundStep(this.view.unit * 2);
    const pixels = [event.clientX - from[0], this.up * (from[1] - event.clientY)];
    this.move(box, bounds, moved, pixels.map((by) => Math.round((by * this.view.unit) / step) * step));
  }

  press(event) {
    const [{ box }, [axis, sign] = []] = [event.target.dataset, ARROWS[event.key]];
    if (!box || !sign) return;
    event.preventDefault();
    const by = [0, 0].with(axis, sign * (axis === 0 ? 1 : this.up) * roundStep(this.view.unit * 8));
    this.move(box, this.boxes[box], event.shiftKey ? [2, 3] : [0, 1, 2, 3], by);
  }

  /** A corner that is pulled past the opposite one becomes that one. */
  move(box, bounds, moved, by) {
    const [x0, y0, x1, y1] = bounds.map((value, i) => (moved.includes(i) && by[i % 2] ? tidy(value + by[i % 2]) : value));
    this.onChange(box, [Math.min(x0, x1), Math.min(y0, y1), Math.max(x0, x1), Math.max(y0, y1)]);
  }
}
