// What the page asks of the server. The static site has a file of this name that needs none.

const PATIENCE_MS = 3000;
const GONE = { errors: [{ message: "The server does not answer. Is boxnest serve still running?" }] };

function post(route, body) {
  const request = { method: "POST", body, signal: AbortSignal.timeout(PATIENCE_MS) };
  return fetch(route, request).then((response) => response.json()).catch(() => GONE);
}

/** The JSON of `boxnest check`, for two lists of four texts. */
export const judge = (outer, inner, yDown) => post("v1/check", JSON.stringify({ outer, inner, y_down: yDown }));

/** Has `fields` if the text is a whole box, and `errors` if it was meant as one or could be either. */
export const readPasted = (box, text) => post(`assets/pasted/${box}`, text);
