// The lattice of an impossible figure. A drag along an axis goes to Python as one stroke.
import { canvas, shape } from "./editing.js";
import { tellPython } from "./kernel.js";

const AXES = { x: [1, 0], y: [0, 1], z: [-1, -1] };
const HALF_ROOT_3 = Math.sqrt(0.75);

const toScreen = ([a, b]) => [HALF_ROOT_3 * (b - a), (a + b) / 2];
const stepped = ([a, b], axis, steps) => [a + steps * AXES[axis][0], b + steps * AXES[axis][1]];
const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);
const nearest = (options, place, point) =>
  options.reduce((a, b) => (distance(place(a), point) <= distance(place(b), point) ? a : b));

function cellAt([x, y]) {
  const [a, b] = [y - x / (2 * HALF_ROOT_3), y + x / (2 * HALF_ROOT_3)].map(Math.floor);
  return nearest([[a, b], [a + 1, b], [a, b + 1], [a + 1, b + 1]], toScreen, [x, y]);
}

function strokeTo(start, point) {
  const [x, y] = toScreen(start);
  const strokes = Object.entries(AXES).map(([axis, step]) => {
    const [dx, dy] = toScreen(step);
    return { start, axis, steps: Math.round((point[0] - x) * dx + (point[1] - y) * dy) };
  });
  return nearest(strokes, ({ axis, steps }) => toScreen(stepped(start, axis, steps)), point);
}

const outline = (lines) => lines.map((line) => `M${line.map(toScreen).join("L")}`).join("");

function render({ model, el }) {
  const svg = canvas(el, model, "escherly-lattice", "cursor:crosshair");
  const drawing = shape(svg, "g", {});
  const ghost = shape(svg, "path", { "stroke-width": 0.42, opacity: 0.55 });
  let stroke = null;

  function show() {
    const { box, layers } = model.get("_drawing");
    if (!box) return; // the view can be made before Python's first drawing arrives
    const [left, top, side] = box;
    svg.setAttribute("viewBox", [left, top, side, side].join(" "));
    const dots = [];
    const first = Math.ceil(left / HALF_ROOT_3 + 0.2);
    for (let column = first; side < 150 && (column + 0.2) * HALF_ROOT_3 < left + side; column++) {
      for (let y = Math.ceil(top) + Math.abs(column % 2) / 2; y < top + side - 0.1; y++) {
        dots.push(`M${column * HALF_ROOT_3},${y}h0`);
      }
    }
    drawing.replaceChildren();
    shape(drawing, "path", { d: dots.join(""), stroke: "#9a9a9a", "stroke-width": 0.13 });
    for (const { name, lines, color, width } of layers) {
      const look = { class: `escherly-${name}`, stroke: color, "stroke-width": width };
      shape(drawing, "path", { d: outline(lines), ...look });
    }
  }

  function follow(event) {
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      svg.getScreenCTM().inverse(),
    );
    const starting = event.type === "pointerdown";
    const { start, axis, steps } = strokeTo(stroke?.start ?? cellAt([at.x, at.y]), [at.x, at.y]);
    if (stroke || starting) stroke = { start, axis, steps: starting ? 0 : steps };
    ghost.setAttribute("d", outline([[start, stepped(start, axis, stroke?.steps ?? 0)]]));
    ghost.setAttribute("stroke", stroke?.steps ? model.get("_drawing").colors[axis] : "#777");
  }

  svg.onpointerdown = (event) => {
    if (event.button > 0) return;
    svg.setPointerCapture(event.pointerId);
    follow(event);
  };
  svg.onpointermove = follow;
  svg.onpointerup = () => stroke?.steps && tellPython(model, stroke);
  svg.onlostpointercapture = svg.onpointerleave = () => {
    stroke = null;
    ghost.removeAttribute("d");
  };
  model.on("change:_drawing", show);
  show();
}

export default { render };
