// A page of thumbnails. A click opens a seed, and a star keeps it.
import { add } from "../engine/write/player/elements.js";
import { tellPython } from "./kernel.js";
import { follow } from "./parts.js";
import { hideStill } from "./still.js";

function render({ model, el }) {
  const grid = add(el, "div", "gallery");

  /** A card outlasts the thumbnails' arrival, or a click that began on it would be lost. */
  function makeCard({ seed, note }) {
    const card = add(grid, "div", "card", { title: note });
    card.classList.add("tex2jax_ignore");
    const open = add(card, "button", "open", { ariaLabel: `Open seed ${seed}` });
    const image = add(open, "img", "thumbnail", { alt: "", hidden: true });
    image.onload = () => URL.revokeObjectURL(image.src);
    add(card, "span", "caption", { textContent: seed });
    const star = add(card, "button", "star", { ariaLabel: `Pick seed ${seed}` });
    open.onclick = () => tellPython(model, { open: seed });
    star.onclick = () => tellPython(model, { star: seed });
    card.show = () => {
      const png = new Map(model.get("_thumbnails")).get(seed);
      if (typeof png === "string") open.textContent = png; // which says why there is none
      else if (png && image.hidden) {
        Object.assign(image, { hidden: false, src: URL.createObjectURL(new Blob([png])) });
      }
      star.ariaPressed = model.get("_picks").includes(seed);
    };
    return card;
  }
  const show = () => follow(grid, model.get("_cards"), ({ seed }) => seed, makeCard);
  model.on("change:_cards change:_thumbnails change:_picks", show);
  show();
  return hideStill(model, el);
}

export default { render };
