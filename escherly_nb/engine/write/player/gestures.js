// Dragging and zooming a picture: by mouse, by one or two fingers, and by keys.
const STEPS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1.25, "=": 1.25, "-": 0.8 };

/**
 * Places and moves are in fractions of the picture, from its top left. The wheel and an upright
 * swipe scroll the page as usual, until the picture has been clicked.
 * `handlers()` gives those that apply now: `move(dx, dy)`, `zoom(by, place)` and `reset()`.
 */
export function followGestures(picture, handlers) {
  const pointers = new Map();
  function placeOf({ clientX, clientY }) {
    const { left, top, width, height } = picture.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }
  function middleAndSpread() {
    const [[x, y], [u, v] = [x, y]] = pointers.values();
    return [(x + u) / 2, (y + v) / 2, Math.hypot(x - u, y - v)];
  }
  const listen = (type, listener) => picture.addEventListener(type, listener, { passive: false });

  listen("pointerdown", (event) => {
    if (!handlers().move || event.button > 0) return;
    picture.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
  });
  listen("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = middleAndSpread();
    pointers.set(event.pointerId, placeOf(event));
    const [x, y, spread] = middleAndSpread();
    handlers().move?.(x - before[0], y - before[1]);
    if (spread && before[2]) handlers().zoom?.(spread / before[2], [x, y]);
  });
  listen("lostpointercapture", ({ pointerId }) => pointers.delete(pointerId));
  listen("dblclick", () => handlers().reset?.());
  listen("wheel", (event) => {
    if (!handlers().zoom || !(event.ctrlKey || picture.matches(":focus"))) return;
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    handlers().zoom(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.002)), placeOf(event));
  });
  listen("keydown", (event) => {
    const [{ move, zoom, reset }, { key }] = [handlers(), event];
    if (event.ctrlKey || event.metaKey || !move) return;
    if (key in STEPS) move(...STEPS[key].map((step) => 0.05 * step));
    else if (key in ZOOMS) zoom?.(ZOOMS[key], [0.5, 0.5]);
    else if (key === "0") reset?.();
    else return;
    event.preventDefault();
  });
}
