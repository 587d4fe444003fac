// A page of thumbnails. A click opens a seed, and a star keeps it.
import { add } from "../export/player/elements.js";

function render({ model, el }) {
  const grid = add(el, "div", "gallery");

  function show() {
    for (const image of grid.querySelectorAll("img")) URL.revokeObjectURL(image.src);
    grid.replaceChildren();
    for (const { seed, note } of model.get("_cards")) {
      const card = add(grid, "div", "card", { title: note });
      card.classList.add("tex2jax_ignore");
      const open = add(card, "button", "open", { ariaLabel: `Open seed ${seed}` });
      const png = new Map(model.get("_thumbnails")).get(seed);
      if (png) {
        add(open, "img", "thumbnail", { alt: "", src: URL.createObjectURL(new Blob([png])) });
      }
      add(card, "span", "caption", { textContent: seed });
      const picked = model.get("_picks").includes(seed);
      const star = add(card, "button", "star", { textContent: picked ? "★" : "☆" });
      Object.assign(star, { ariaLabel: `Pick seed ${seed}`, ariaPressed: picked });
      open.onclick = () => model.send({ open: seed });
      star.onclick = () => model.send({ star: seed });
    }
  }
  model.on("change:_cards change:_thumbnails change:_picks", show);
  show();
}

export default { render };
