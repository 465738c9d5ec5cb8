// Keeps the numbers, the picture and the address in step. Every verdict comes from the server.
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

const picture = new Picture(byId("picture"), (box, bounds) => {
  setBox(box, bounds);
  update();
});

function showErrors(errors) {
  for (const box of BOXES) {
    for (const field of FIELDS) {
      const error = errors.find((error) => error.box === box && error.field === field);
      byId(`${box}_${field}`).setAttribute("aria-invalid", Boolean(error));
      byId(`${box}_${field}_error`).textContent = error ? `⚠ ${error.message}` : "";
    }
  }
}

function edgeRow(name, edge) {
  const isMin = name.startsWith("min");
  const rule = element("code", {}, isMin ? `outer.${name} ≤ inner.${name}` : `inner.${name} ≤ outer.${name}`);
  if (!edge) return element("tr", {}, element("td", {}, "no verdict", rule));
  const [low, high] = isMin ? [edge.outer, edge.inner] : [edge.inner, edge.outer];
  const margin = edge.margin === null ? "over 1e308" : Math.abs(edge.margin);
  return element(
    "tr",
    { className: edge.ok ? "holds" : "fails" },
    element("th", { scope: "row" }, element("span", { className: "sign" }, edge.ok ? "✓ " : "✗ "), edge.side),
    element("td", {}, `${low} ${edge.ok ? "≤" : ">"} ${high}`, rule),
    element("td", {}, edge.ok ? `${margin} to spare` : `out by ${margin}`),
  );
}

function show(answer) {
  const errors = answer.errors ?? [];
  showErrors(errors);
  byId("edges").replaceChildren(...EDGES.map((name) => edgeRow(name, answer.edges?.[name])));
  picture.explain(answer);
  let [className, title, reason] = ["", "⚠ No verdict", "A box is invalid. Correct the marked numbers."];
  if (errors.length === 0) {
    const sides = new Intl.ListFormat("en").format(answer.failed.map((name) => answer.edges[name].side));
    [className, title] = answer.contains ? ["yes", "✓ Contained"] : ["no", "✗ Not contained"];
    reason = RELATIONS[answer.relation] + (answer.contains ? "" : ` The inner sticks out at the ${sides}.`);
  } else if (!errors[0].box) {
    reason = errors[0].message;
  }
  byId("verdict").className = `card ${className}`;
  byId("answer").textContent = title;
  byId("reason").textContent = reason;
}

let [asked, shown, addressTimer] = [0, 0, 0];

async function update() {
  const [outer, inner, yDown] = [typed("outer"), typed("inner"), byId("y-down").checked];
  picture.show({ outer, inner }, yDown);
  // Browsers limit how often the address may change.
  clearTimeout(addressTimer);
  const list = (bounds) => bounds.map(encodeURIComponent).join(",");
  const address = `#outer=${list(outer)}&inner=${list(inner)}${yDown ? "&y=down" : ""}`;
  addressTimer = setTimeout(() => history.replaceState(null, "", address), 120);

  const ticket = ++asked;
  const request = { method: "POST", body: JSON.stringify({ outer, inner, y_down: yDown }) };
  const answer = await fetch("v1/check", request)
    .then((response) => response.json())
    .catch(() => ({ errors: [{ message: "The server does not answer. Is boxnest serve still running?" }] }));
  if (ticket < shown) return;
  shown = ticket;
  show(answer);
  // Built from the server's numbers, so that nothing typed or linked can reach a shell.
  const flag = (box) => `--${box} ${FIELDS.map((field) => answer.edges[field][box])}`;
  byId("command").textContent = answer.edges ? `boxnest check ${BOXES.map(flag).join(" ")}${yDown ? " --y-down" : ""}` : "";
}

function load(outer, inner) {
  setBox("outer", outer);
  setBox("inner", inner);
  picture.forgetView();
  update();
}

function loadAddress() {
  const state = new URLSearchParams(location.hash.slice(1));
  byId("y-down").checked = state.get("y") === "down";
  load(state.get("outer")?.split(",") ?? PRESETS.Identical, state.get("inner")?.split(",") ?? PRESETS.Overlap);
}

for (const box of BOXES) {
  const labels = FIELDS.map((field) => {
    const input = element("input", { id: `${box}_${field}`, name: `${box}_${field}`, spellcheck: false, oninput: update });
    input.setAttribute("aria-label", `${box} ${field}`);
    input.setAttribute("aria-describedby", `${input.id}_error`);
    return element("label", {}, field, input);
  });
  const errors = FIELDS.map((field) => element("p", { id: `${box}_${field}_error`, className: "error" }));
  byId(`${box}-fields`).append(...labels, ...errors);
}
for (const [name, inner] of Object.entries(PRESETS)) {
  byId("presets").append(element("button", { onclick: () => load(PRESETS.Identical, inner) }, name));
}
byId("y-down").onchange = update;
addEventListener("hashchange", loadAddress);
loadAddress();
