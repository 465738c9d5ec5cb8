// Keeps the numbers, the picture and the address in step. Every verdict comes from the backend.
import { readAddress, writeAddress } from "./address.js";
import { judge, readPasted } from "./backend.js";
import { letDrag } from "./dragging.js";
import { Picture } from "./picture.js";

const BOXES = ["outer", "inner"];
const FIELDS = ["min_x", "min_y", "max_x", "max_y"];
const EDGES = ["min_x", "max_x", "min_y", "max_y"];
const PRESETS = {
  "Inside": [2, 2, 8, 8],
  "Identical": [0, 0, 10, 10],
  "Shared side": [5, 2, 10, 8],
  "Point": [10, 10, 10, 10],
  "Overlap": [4, 3, 12.5, 8],
};
const RELATIONS = {
  identical: "The boxes are identical, and edges may coincide.",
  inside: "The inner lies inside the outer.",
  encloses: "The inner encloses the outer.",
  disjoint: "The boxes are disjoint.",
  touches: "The boxes only touch.",
  overlaps: "The boxes overlap.",
};

const byId = (id) => document.getElementById(id);
const inputs = (box) => FIELDS.map((field) => byId(`${box}_${field}`));
const typed = (box) => inputs(box).map((input) => input.value.trim());

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function setBox(box, bounds) {
  inputs(box).forEach((input, i) => (input.value = bounds[i] ?? ""));
}

const currentState = () => ({ outer: typed("outer"), inner: typed("inner"), yDown: byId("y-down").checked });

function setState(state) {
  BOXES.forEach((box) => setBox(box, state[box]));
  byId("y-down").checked = state.yDown;
}

/** The states before each drag, paste, example and stretch of typing, and those that have been undone. */
const earlierStates = [];
const laterStates = [];
/** The field of the last change, if that was typed. Within it, Ctrl+Z is the browser's own. */
let typedField = null;

function showHistory() {
  byId("undo").disabled = earlierStates.length === 0;
  byId("redo").disabled = laterStates.length === 0;
}

function remember(state = currentState()) {
  if (JSON.stringify(state) !== JSON.stringify(earlierStates.at(-1))) earlierStates.push(state);
  laterStates.length = 0;
  typedField = null;
  showHistory();
}

function travel(from, to) {
  if (from.length === 0) return;
  to.push(currentState());
  setState(from.pop());
  typedField = null;
  showHistory();
  update();
}

const undo = () => travel(earlierStates, laterStates);
const redo = () => travel(laterStates, earlierStates);

const picture = new Picture(byId("picture"));
letDrag(picture, remember, (box, bounds) => {
  setBox(box, bounds);
  update({ keepView: true });
});

// A steady height keeps the picture still under a finger while the verdict changes.
picture.svg.addEventListener("gotpointercapture", () => (byId("verdict").style.height = `${byId("verdict").offsetHeight}px`));
picture.svg.addEventListener("lostpointercapture", () => (byId("verdict").style.height = ""));

function showErrors(errors) {
  for (const box of BOXES) {
    for (const field of FIELDS) {
      const error = errors.find((error) => error.box === box && error.field === field);
      byId(`${box}_${field}`).setAttribute("aria-invalid", Boolean(error));
      byId(`${box}_${field}_error`).textContent = error ? `⚠ ${error.message}` : "";
    }
  }
}

function inequality(name, edge) {
  const [low, high] = name.startsWith("min") ? [edge.outer, edge.inner] : [edge.inner, edge.outer];
  return `${low} ${edge.ok ? "≤" : ">"} ${high}`;
}

function room(edge) {
  const margin = edge.margin === null ? "over 1e308" : Math.abs(edge.margin);
  return edge.ok ? `${margin} to spare` : `out by ${margin}`;
}

/** The edges that fail, or else the one with the least room. */
function margins({ edges, failed }) {
  const tightest = EDGES.toSorted((a, b) => (edges[a].margin ?? Infinity) - (edges[b].margin ?? Infinity))[0];
  const names = failed.length > 0 ? failed : [tightest];
  return names.map((name) => `${edges[name].side}: ${inequality(name, edges[name])}, ${room(edges[name])}`).join("\n");
}

function edgeRow(name, edge) {
  const isMin = name.startsWith("min");
  const rule = element("code", {}, isMin ? `outer.${name} ≤ inner.${name}` : `inner.${name} ≤ outer.${name}`);
  if (!edge) return element("tr", {}, element("td", {}, "no verdict", rule));
  return element(
    "tr",
    { className: edge.ok ? "holds" : "fails" },
    element("th", { scope: "row" }, element("span", { className: "sign" }, edge.ok ? "✓ " : "✗ "), edge.side),
    element("td", {}, inequality(name, edge), rule),
    element("td", {}, room(edge)),
  );
}

function show(answer, fault) {
  const errors = answer.errors ?? [];
  showErrors(errors);
  byId("edges").replaceChildren(...EDGES.map((name) => edgeRow(name, answer.edges?.[name])));
  picture.explain(answer);
  let className = "";
  let title = "⚠ No verdict";
  let reason = "A box is invalid. Correct the marked numbers.";
  if (errors.length === 0) {
    const sides = new Intl.ListFormat("en").format(answer.failed.map((name) => answer.edges[name].side));
    className = answer.contains ? "yes" : "no";
    title = answer.contains ? "✓ Contained" : "✗ Not contained";
    reason = RELATIONS[answer.relation] + (answer.contains ? "" : ` The inner sticks out at the ${sides}.`);
  } else if (!errors[0].box) {
    reason = errors[0].message;
  }
  byId("verdict").className = `card ${className}`;
  byId("answer").textContent = title;
  byId("reason").textContent = fault ?? reason;
  byId("margins").textContent = answer.edges ? margins(answer) : "";
}

let asked = 0;
let shown = 0;
let addressTimer = 0;

function saveAddress() {
  clearTimeout(addressTimer);
  writeAddress(currentState());
}

/** `fault` is a better reason than the backend could give for why there is no verdict. */
async function update({ keepView = false, fault } = {}) {
  const { outer, inner, yDown } = currentState();
  // Text that is no number, such as a paste that was refused, needs no room.
  const lengths = [...outer, ...inner].filter((text) => Number.isFinite(Number(text))).map((text) => text.length);
  const longest = Math.min(Math.max(6, ...lengths), 25);
  byId("numbers").style.setProperty("--characters", longest);
  picture.show({ outer, inner }, yDown, keepView);
  // Browsers limit how often the address may change.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(saveAddress, 120);

  const ticket = ++asked;
  document.body.classList.add("stale");
  const answer = await judge(outer, inner, yDown);
  if (ticket < shown) return;
  shown = ticket;
  document.body.classList.toggle("stale", ticket < asked);
  show(answer, answer.errors && fault);
  // Built from the answer's numbers, so that nothing typed or linked can reach a shell.
  const flag = (box) => `--${box} ${FIELDS.map((field) => answer.edges[field][box])}`;
  byId("command").textContent = answer.edges ? `boxnest check ${BOXES.map(flag).join(" ")}${yDown ? " --y-down" : ""}` : "";
}

/** If the text is a whole box, this spreads it over the four fields. `before` is the state to undo that to. */
async function spread(box, input, text, before) {
  const content = input.value;
  const { fields, errors } = await readPasted(box, text);
  if (input.value !== content || !(fields || errors)) return;
  remember(before);
  if (fields) setBox(box, fields);
  else input.value = text.trim();
  update({ fault: errors?.at(-1).message });
}

function showExample(inner) {
  remember();
  saveAddress();
  history.pushState(null, "");
  setBox("outer", PRESETS.Identical);
  setBox("inner", inner);
  update();
  saveAddress();
}

function loadAddress() {
  const state = readAddress() ?? { outer: PRESETS.Identical, inner: PRESETS.Overlap, yDown: false };
  setState(state);
  update({ fault: state.fault });
}

function fieldOf(box, field) {
  const input = element("input", { id: `${box}_${field}`, name: `${box}_${field}`, spellcheck: false });
  input.setAttribute("aria-label", `${box} ${field}`);
  input.setAttribute("aria-describedby", `${input.id}_error`);
  let inserted = "";
  let before;
  input.onfocus = () => (before = currentState());
  input.onbeforeinput = (event) => {
    inserted = event.data ?? "";
    if (inserted.length > 1) before = currentState();
    if (typedField !== input || inserted.length > 1) remember();
  };
  input.oninput = () => {
    typedField = input;
    update();
    if (inserted.length > 1) spread(box, input, inserted, before);
  };
  input.onchange = () => spread(box, input, input.value, before);
  return element("label", {}, field, input);
}

for (const box of BOXES) {
  const corner = (fields) => element("div", { className: "corner" }, ...fields.map((field) => fieldOf(box, field)));
  const errors = FIELDS.map((field) => element("p", { id: `${box}_${field}_error`, className: "error" }));
  byId(`${box}-fields`).append(corner(FIELDS.slice(0, 2)), corner(FIELDS.slice(2)), ...errors);
}
for (const [name, inner] of Object.entries(PRESETS)) {
  byId("presets").append(element("button", { onclick: () => showExample(inner) }, name));
}
byId("y-down").onchange = () => update();
byId("undo").onclick = undo;
byId("redo").onclick = redo;
addEventListener("keydown", (event) => {
  if (!(event.ctrlKey || event.metaKey) || event.key.toLowerCase() !== "z" || event.target === typedField) return;
  event.preventDefault();
  if (event.shiftKey) redo();
  else undo();
});
addEventListener("hashchange", loadAddress);
loadAddress();
