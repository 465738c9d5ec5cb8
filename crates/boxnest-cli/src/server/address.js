// The two boxes in the page's address, so that a link passes them on.

const BOXES = ["outer", "inner"];

const decode = (text) => new URLSearchParams(`text=${text.replaceAll("&", "%26")}`).get("text");

/** The settings of `a=1&b=2`. Some programs escape all of a link, and then its `=` and `&` too. */
function settings(text) {
  const plain = text.includes("=") ? text : decode(text);
  return Object.fromEntries(plain.split("&").map((part) => part.split(/=(.*)/)));
}

/** A comma within a field is escaped. Some programs escape all of a link's commas. */
function fieldsOf(list) {
  return list.includes(",") ? list.split(",").map(decode) : decode(list).split(",").filter(Boolean);
}

/** Gives `null` for an address that says nothing, and else the boxes, with a `fault` if they are not whole. */
export function readAddress() {
  const given = { ...settings(location.search.slice(1)), ...settings(location.hash.slice(1)) };
  if (location.hash.length <= 1 && BOXES.every((box) => !(box in given))) return null;
  const state = { yDown: given.y === "down" };
  for (const box of BOXES) {
    const fields = fieldsOf(given[box] ?? "");
    // What is too much stays in the last field, where it is an error.
    state[box] = [...fields.slice(0, 3), fields.slice(3).join(",")];
    if (fields.length !== 4) state.fault = `The address has ${fields.length || "no"} numbers for the ${box}, and a box needs four.`;
  }
  return state;
}

export function writeAddress(state) {
  const list = (box) => `${box}=${state[box].map(encodeURIComponent)}`;
  history.replaceState(null, "", `${location.pathname}#${BOXES.map(list).join("&")}${state.yDown ? "&y=down" : ""}`);
}
