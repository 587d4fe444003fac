// Hides a widget's still. In a 3D view, it also leaves the wheel to the page until the view is
// clicked, and again once the pointer has left it.
import { hideStill } from "./still.js";

function render({ model, el }) {
  const showStill = hideStill(model, el);
  const closed = new AbortController();
  const listen = (type, handle) =>
    addEventListener(type, handle, { capture: true, passive: true, signal: closed.signal });
  const ours = ({ target }) => target.closest?.(".escherly-view3d")?.contains(el);
  let clicked = false;
  listen("pointerdown", (event) => (clicked = ours(event)));
  listen("pointermove", (event) => (clicked &&= ours(event) || event.buttons > 0));
  listen("wheel", (event) => ours(event) && !clicked && event.stopPropagation());
  return () => {
    closed.abort();
    showStill();
  };
}

export default { render };
