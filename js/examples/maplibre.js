// 200,000 plots, of which the page holds only the boxes. A plot's outline is loaded when the plot
// comes wholly into view, and dropped when it no longer is. The map starts on the 180° meridian.
import { InnerIndex } from "boxnest";
import { Map as MapLibre } from "maplibre-gl";

const COUNT = 200_000;

/** West, south, east and north of each plot in turn. */
export const boxes = new Float64Array(4 * COUNT);
for (let plot = 0; plot < COUNT; plot++) {
  const size = 0.1 + 0.3 * Math.random();
  const west = -180 + (360 - size) * Math.random();
  const south = -70 + 140 * Math.random();
  boxes.set([west, south, west + size, south + size], 4 * plot);
}

/** A real map would ask its server for this. */
function outlineOf(plot) {
  const [west, south, east, north] = boxes.subarray(4 * plot, 4 * plot + 4);
  const middle = (south + north) / 2;
  const ring = [[west, south], [east, south], [east, middle], [(west + east) / 2, north], [west, middle], [west, south]];
  return { type: "Feature", id: plot, properties: {}, geometry: { type: "Polygon", coordinates: [ring] } };
}

export const map = new MapLibre({
  container: "map",
  center: [180, 0],
  zoom: 6,
  minZoom: 4,
  style: {
    version: 8,
    sources: { plots: { type: "geojson", data: { type: "FeatureCollection", features: [] } } },
    layers: [
      { id: "ground", type: "background", paint: { "background-color": "#eef1e8" } },
      { id: "plots", type: "fill", source: "plots", paint: { "fill-color": "#0b62d6", "fill-opacity": 0.6 } },
    ],
  },
});

const view = new InnerIndex(boxes).track({ wrap: 360 });
const inBounds = new Set();
let shown = new Set();

/** On a map that is turned or tilted, the bounds hold more than the screen does. */
function isOnScreen(plot) {
  const [west, south, east, north] = boxes.subarray(4 * plot, 4 * plot + 4);
  const nearestWorld = 360 * Math.round((map.getCenter().lng - west) / 360);
  const { clientWidth, clientHeight } = map.getCanvas();
  return [[west, south], [east, south], [east, north], [west, north]].every(([lng, lat]) => {
    const { x, y } = map.project([lng + nearestWorld, lat]);
    return x >= 0 && y >= 0 && x <= clientWidth && y <= clientHeight;
  });
}

function update() {
  const { entered, left } = view.update(map.getBounds());
  entered.forEach((plot) => inBounds.add(plot));
  left.forEach((plot) => inBounds.delete(plot));
  const isUpright = map.getBearing() === 0 && map.getPitch() === 0;
  const inView = new Set(isUpright ? inBounds : [...inBounds].filter(isOnScreen));
  const came = [...inView].filter((plot) => !shown.has(plot));
  const went = [...shown].filter((plot) => !inView.has(plot));
  shown = inView;
  map.getSource("plots").updateData({ add: came.map(outlineOf), remove: went });
  document.getElementById("status").textContent = `${shown.size} plots lie wholly in view: ${came.length} came, ${went.length} went`;
}

/** The plots that lie wholly on the screen. */
export const plotsInView = () => [...shown];

map.on("load", () => {
  update();
  map.on("move", update);
});
