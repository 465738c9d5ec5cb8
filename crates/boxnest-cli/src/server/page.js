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

const PATIENCE_MS = 3000;
const GONE = { errors: [{ message: "The server does not answer. Is boxnest serve still running?" }] };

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
  update({ keepView: true });
});

function ask(question) {
  const request = { method: "POST", body: JSON.stringify(question), signal: AbortSignal.timeout(PATIENCE_MS) };
  return fetch("v1/check", request).then((response) => response.json()).catch(() => GONE);
}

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
  byId("reason").textContent = fault ?? reason;
  byId("margins").textContent = answer.edges ? margins(answer) : "";
}

let [asked, shown, addressTimer] = [0, 0, 0];

function saveAddress() {
  clearTimeout(addressTimer);
  const list = (box) => `${box}=${typed(box).map(encodeURIComponent)}`;
  history.replaceState(null, "", `#${BOXES.map(list).join("&")}${byId("y-down").checked ? "&y=down" : ""}`);
}

/** `fault` is a better reason than the server could give for why there is no verdict. */
async function update({ keepView = false, fault } = {}) {
  const [outer, inner, yDown] = [typed("outer"), typed("inner"), byId("y-down").checked];
  const longest = Math.max(6, ...[...outer, ...inner].map((text) => text.length));
  byId("numbers").style.setProperty("--characters", longest);
  picture.show({ outer, inner }, yDown, keepView);
  // Browsers limit how often the address may change.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(saveAddress, 120);

  const ticket = ++asked;
  document.body.classList.add("stale");
  const answer = await ask({ outer, inner, y_down: yDown });
  if (ticket < shown) return;
  shown = ticket;
  document.body.classList.toggle("stale", ticket < asked);
  show(answer, answer.errors && fault);
  // Built from the server's numbers, so that nothing typed or linked can reach a shell.
  const flag = (box) => `--${box} ${FIELDS.map((field) => answer.edges[field][box])}`;
  byId("command").textContent = answer.edges ? `boxnest check ${BOXES.map(flag).join(" ")}${yDown ? " --y-down" : ""}` : "";
}

const numbersIn = (text) => text.replace(/^[a-z]*\s*[[(]/i, "").split(/[\s,;[\]()]+/).filter(Boolean);
const isWholeBox = (text) => /^\s*[a-z]+\s*:/i.test(text) || numbersIn(text).length >= 4;

/** Spreads a whole box over its four fields. The server works out tiles and sizes. */
async function spread(box, input, text) {
  if (!text.includes(":") && numbersIn(text).length === 4) {
    setBox(box, numbersIn(text));
    return update();
  }
  input.value = text;
  const { edges, errors } = await ask({ outer: text, inner: text });
  if (input.value !== text) return;
  if (edges) setBox(box, FIELDS.map((field) => edges[field][box]));
  update({ fault: errors?.findLast((error) => (error.box ?? box) === box)?.message });
}

function showExample(inner) {
  saveAddress();
  history.pushState(null, "");
  setBox("outer", PRESETS.Identical);
  setBox("inner", inner);
  update();
  saveAddress();
}

function decode(text) {
  return new URLSearchParams(`text=${text}`).get("text");
}

function loadAddress() {
  const state = Object.fromEntries(location.hash.slice(1).split("&").map((part) => part.split(/=(.*)/)));
  const isDemo = BOXES.every((box) => !(box in state));
  let fault;
  byId("y-down").checked = state.y === "down";
  for (const [box, demo] of [["outer", PRESETS.Identical], ["inner", PRESETS.Overlap]]) {
    // A comma within a field is escaped. Some programs escape all of a link's commas.
    const list = state[box] ?? "";
    const given = list.includes(",") ? list.split(",").map(decode) : decode(list).split(",").filter(Boolean);
    // What is too much stays in the last field, where it is an error.
    setBox(box, isDemo ? demo : [...given.slice(0, 3), given.slice(3).join(",")]);
    if (!isDemo && given.length !== 4) fault = `The address has ${given.length || "no"} numbers for the ${box}, and a box needs four.`;
  }
  update({ fault });
}

function fieldOf(box, field) {
  const input = element("input", { id: `${box}_${field}`, name: `${box}_${field}`, spellcheck: false });
  input.setAttribute("aria-label", `${box} ${field}`);
  input.setAttribute("aria-describedby", `${input.id}_error`);
  input.oninput = () => update();
  input.onbeforeinput = (event) => {
    if (!isWholeBox(event.data ?? "")) return;
    event.preventDefault();
    spread(box, input, event.data.trim());
  };
  input.onchange = () => isWholeBox(input.value) && spread(box, input, input.value);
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
addEventListener("hashchange", loadAddress);
loadAddress();
