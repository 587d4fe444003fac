// The way to Python: actions, one at a time for a drag, and thumbnails when they come into view.
import { tellPython } from "./kernel.js";

export class Link {
  /** Called when every action has been answered. */
  onidle = () => {};
  #number = 0;
  #unanswered = new Map();
  #held = null;
  #pictures = new Map();

  constructor(model, root) {
    [this.model, this.root] = [model, root];
    this.view = Math.random().toString(36);
    model.on("msg:custom", (message, buffers) => this.#heard(message, buffers));
    this.watcher = new IntersectionObserver((entries) => {
      for (const { target, isIntersecting } of entries) if (isIntersecting) this.#ask(target);
    });
  }

  /** A name for one drag, so that Python makes one step of it. */
  gesture() {
    return `${this.view} ${this.#number++}`;
  }

  /** Whether Python has yet to answer an action on the row at `path`. */
  awaits(path) {
    return (this.#held && this.#held.path === path) ||
      [...this.#unanswered.values()].includes(path);
  }

  /** While Python is busy, only the latest action of a gesture waits, and no queue builds up. */
  send(action, buffers) {
    const held = this.#held;
    this.#held = null;
    if (held && held.gesture !== action.gesture) this.#post(held);
    if (action.gesture && this.#unanswered.size) this.#held = action;
    else this.#post(action, buffers);
  }

  #post(action, buffers) {
    const number = `${this.view} ${this.#number++}`;
    this.#unanswered.set(number, action.path);
    tellPython(this.model, { ...action, number }, buffers);
  }

  #heard({ answered, picture }, buffers) {
    if (picture) {
      this.#pictures.set(picture, URL.createObjectURL(new Blob(buffers, { type: "image/png" })));
      for (const image of this.root.querySelectorAll(`img[data-key="${picture}"]`)) {
        this.#ask(image);
      }
    } else if (this.#unanswered.delete(answered) && !this.#unanswered.size) {
      const held = this.#held;
      this.#held = null;
      if (held) this.#post(held);
      else this.onidle();
    }
  }

  /** Fill an image with the picture that has this `key`, once it is in view and has stood a while. */
  fill(image, key, size) {
    if (image.dataset.key === key) return;
    Object.assign(image.dataset, { key, size });
    clearTimeout(image.timer);
    this.watcher.unobserve(image);
    const delay = this.#pictures.has(key) ? 0 : 300;
    image.timer = setTimeout(() => this.watcher.observe(image), delay);
  }

  #ask(image) {
    const { key, size } = image.dataset;
    if (this.#pictures.get(key)) image.src = this.#pictures.get(key);
    else if (!this.#pictures.has(key)) {
      this.#pictures.set(key, null);
      tellPython(this.model, { do: "picture", key, size: +size });
    }
  }

  close() {
    this.watcher.disconnect();
    for (const address of this.#pictures.values()) URL.revokeObjectURL(address);
  }
}
