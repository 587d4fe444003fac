// A tile among its neighbours. A drag on its outline goes to Python, which sends back the new one.
import { canvas, shape } from "./editing.js";
import { tellPython } from "./kernel.js";

const REACH = 0.12; // how near to the outline a drag must begin; the tile's area is about 1

function render({ model, el }) {
  const svg = canvas(el, model, "escherly-tile-editor", "max-height:60vh");
  const upward = shape(svg, "g", { transform: "scale(1 -1)" });
  const drawing = shape(upward, "g", {});
  const grip = shape(upward, "circle", {
    r: 0,
    fill: "#fff",
    stroke: "#000",
    "stroke-width": 0.012,
  });
  let [drag, unsent, waiting] = [null, null, false];

  function show() {
    const { box, outline, neighbors, sides } = model.get("_drawing");
    if (!box) return; // the view can be made before Python's first drawing arrives
    svg.setAttribute("viewBox", box.join(" "));
    drawing.replaceChildren();
    const faint = { fill: "#9a9a9a33", stroke: "#9a9a9a", "stroke-width": 0.008 };
    for (const matrix of neighbors) {
      shape(drawing, "polygon", {
        points: outline.join(" "),
        transform: `matrix(${matrix})`,
        ...faint,
      });
    }
    for (const { points, color } of sides) {
      const look = { class: "escherly-side-of-tile", stroke: color, "stroke-width": 0.03 };
      shape(drawing, "polyline", { points: points.join(" "), ...look });
    }
  }

  /** One message at a time, so that a fast drag does not queue up. */
  function send(message) {
    [unsent, waiting] = waiting ? [message, true] : [null, true];
    if (!unsent) tellPython(model, message);
  }
  model.on("msg:custom", () => {
    waiting = false;
    if (unsent) send(unsent);
  });

  function pointer({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(
      upward.getScreenCTM().inverse(),
    );
    return [x, y];
  }
  /** The number of the outline's point that is under the pointer, or -1. */
  function gripped([x, y]) {
    const { outline = [] } = model.get("_drawing");
    const away = outline.map((point) => Math.hypot(point[0] - x, point[1] - y));
    const nearest = Math.min(...away) < REACH ? away.indexOf(Math.min(...away)) : -1;
    showGrip(outline[nearest]);
    return nearest;
  }
  function showGrip(point) {
    const [cx, cy] = point ?? [0, 0];
    for (const [name, value] of Object.entries({ cx, cy, r: point ? 0.035 : 0 })) {
      grip.setAttribute(name, value);
    }
    svg.style.cursor = point ? "grab" : "default";
  }

  svg.onpointerdown = (event) => {
    const point = gripped(pointer(event));
    if (event.button > 0 || point < 0) return;
    svg.setPointerCapture(event.pointerId);
    drag = { point, from: pointer(event), gesture: Math.random().toString(36) };
  };
  svg.onpointermove = (event) => {
    const at = pointer(event);
    if (!drag) return gripped(at);
    showGrip(at);
    send({ point: drag.point, pull: at.map((x, n) => x - drag.from[n]), gesture: drag.gesture });
  };
  svg.onlostpointercapture = svg.onpointerleave = () => {
    drag = null;
    showGrip();
  };
  model.on("change:_drawing", show);
  show();
}

export default { render };
