// A widget's still lies in the output after it. It shows only when this is not there to hide it.
import { add } from "../engine/write/player/elements.js";

/** Gives a function that lets the still show again. */
export function hideStill(model, parent) {
  const style = add(parent, "style", "alive");
  function follow() {
    const name = model.get("_still_name");
    style.textContent = `.${name}:not(.jp-OutputArea-child *),
      :not(:has(.jupyter-widgets-disconnected)) + .jp-OutputArea-child:has(.${name})
      { display: none }`;
  }
  model.on("change:_still_name", follow);
  follow();
  return () => style.remove();
}
