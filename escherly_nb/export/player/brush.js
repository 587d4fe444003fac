// The ring under a pointer or a finger, and where it presses.
import { add } from "./elements.js";

const RADIUS = 0.14; // of the shorter side of the scene's bounds

export class Brush {
  #pressed = null;

  /** `changed` hears whether it is pressed. */
  constructor(picture, changed) {
    this.picture = picture;
    this.ring = add(picture, "div", "ring", { hidden: true });
    add(this.ring, "span", "hint", { textContent: "press and hold" });
    const follow = (event) => {
      const { left, top, width, height } = picture.getBoundingClientRect();
      const place = [(event.clientX - left) / width, (event.clientY - top) / height];
      [this.ring.style.left, this.ring.style.top] = place.map((share) => `${100 * share}%`);
      if (this.#pressed) this.#pressed = place;
    };
    const press = (pressed) => (event) => {
      if (this.ring.hidden || !event.isPrimary || event.button > 0) return;
      if (pressed) picture.setPointerCapture(event.pointerId);
      this.#pressed = pressed ? [] : null;
      this.ring.classList.toggle("escherly-pressed", pressed);
      this.ring.classList.add("escherly-found");
      follow(event);
      changed(pressed);
    };
    picture.addEventListener("pointerdown", press(true));
    picture.addEventListener("lostpointercapture", press(false));
    picture.addEventListener("pointermove", (event) => event.isPrimary && follow(event));
    picture.addEventListener(
      "pointerleave",
      () => (this.ring.style.left = this.ring.style.top = ""),
    );
    // A long touch would open a menu.
    picture.addEventListener("contextmenu", (event) => this.#pressed && event.preventDefault());
  }

  /** Size the ring for `bounds`, placed as by lib/fit.glsl, and give the pressed point and radius. */
  over(bounds) {
    this.ring.hidden = !bounds;
    if (!bounds) return [];
    const [[left, bottom, right, top], { clientWidth, clientHeight }] = [bounds, this.picture];
    const unit = Math.min(clientWidth / (right - left), clientHeight / (top - bottom));
    const radius = RADIUS * Math.min(right - left, top - bottom);
    this.ring.style.width = `${2 * radius * unit}px`;
    const point = this.#pressed && [
      (left + right) / 2 + ((this.#pressed[0] - 0.5) * clientWidth) / unit,
      (bottom + top) / 2 - ((this.#pressed[1] - 0.5) * clientHeight) / unit,
    ];
    return [point, radius];
  }
}
