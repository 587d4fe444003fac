// Plays a packed scene in an element. It draws only when it is seen and something has changed.
import { patched } from "./arrays.js";
import { Bar } from "./bar.js";
import { Brush } from "./brush.js";
import { add } from "./elements.js";
import { Mouse } from "./mouse.js";
import { Haste, Pace } from "./pace.js";
import { Runner } from "./runner.js";
import { networkFor } from "./network.js";

const STEPPING = 25; // milliseconds of a frame that the oscillators may take
const LONGEST_GAP = 0.5; // seconds; after a longer wait, time goes on from where it was

const insetsOf = (scene) => Object.values(scene.insets).flatMap((one) => [one, ...insetsOf(one)]);

/** The scene whose still is a film's frame at some `time`. */
function frameOf({ film: { first, patches, repeats }, seconds }, time) {
  const share = repeats ? (time / seconds % 1 + 1) % 1 : Math.min(Math.max(time / seconds, 0), 1);
  return patched(first, patches[Math.round(share * (patches.length - 1))]);
}

/** `root` holds a picture with a still in it, and then a notice; the still shows until it plays. */
export class Player {
  /** Seconds, or null for the finished still. */
  time = null;
  playing = false;
  /** Called once it shows what was asked for: with whether a person chose it, and would keep it. */
  onsettle = () => {};
  closed = new AbortController();
  /** Called with the reason when it cannot play, and with "" when it can. */
  ontrouble = () => {};
  /** Whether it gives up its WebGL context while it is off screen. */
  frugal = false;
  /** How a reader has moved it: x and y in its own widths and heights, and a mesh's angles. */
  view = { zoom: 1, x: 0, y: 0, turn: 0, tilt: 0 };
  frames = 0;
  pace = new Pace();
  #visible = false;
  #request = null;
  #previous = null;
  #choice = null;
  /** The oscillators of each inset that has any. They run, but cannot be stirred. */
  #guests = new Map();
  #glow = [0, 0, 1, 0];
  #haste = new Haste();
  #rough = false;
  #sharpening = null;

  constructor(root) {
    [this.root, root.player] = [root, this];
    this.picture = root.querySelector(".escherly-picture");
    this.notice = root.querySelector(".escherly-notice");
    this.bar = new Bar(this);
    this.picture.tabIndex = 0;
    this.brush = new Brush(this.picture, (pressed) => {
      if (pressed) this.choose(true);
      else this.onsettle(true, true);
    });
    this.mouse = new Mouse(this.picture, () => this.#wake());
    this.observers = [
      new ResizeObserver(() => this.#wake()),
      new IntersectionObserver((entries) => {
        this.#visible = entries.at(-1).isIntersecting;
        if (this.#visible) this.#wake();
        else if (this.frugal) this.#release();
        else if (this.playing) this.onsettle();
      }),
    ];
    for (const observer of this.observers) observer.observe(this.picture);
    this.picture.addEventListener("pointerenter", () => this.runner || this.#wake());
  }

  /** With no scene, the still shows. */
  load(scene, arrays) {
    this.loaded = scene && { scene, arrays };
    this.#rough = this.#haste.needed;
    clearTimeout(this.#sharpening);
    if (!scene) return this.#showCanvas(false);
    this.root.style.setProperty("--aspect", scene.aspect);
    this.root.classList.toggle("escherly-any-shape", scene.any_shape);
    this.mouse.wanted = "escherly_mouse" in scene.uniforms;
    const [old, wanted] = [this.network, scene.oscillators];
    if (JSON.stringify(old?.description) !== JSON.stringify(wanted)) {
      this.network = wanted && networkFor(wanted, arrays);
      if (old && (this.playing || old.stirred)) this.network?.resume(old);
      this.behind = !this.playing || !old;
    }
    const guests = insetsOf(scene).filter((inset) => inset.oscillators);
    this.#guests = new Map(guests.map((inset) => [inset, networkFor(inset.oscillators, arrays)]));
    if (!this.network?.stirred) this.network?.seek(this.now);
    this.#wake();
  }

  look(view) {
    [this.view, this.#rough] = [view, this.#haste.needed];
    clearTimeout(this.#sharpening);
    this.#wake();
  }

  play(playing) {
    [this.playing, this.#previous] = [playing, null];
    this.#wake();
  }

  seek(time) {
    [this.time, this.behind, this.#previous] = [time, true, null];
    this.#rough = this.#haste.needed;
    clearTimeout(this.#sharpening);
    this.network?.seek(this.now);
    this.#wake();
  }

  /** A person plays or pauses it, perhaps at another `time`. */
  choose(playing, time) {
    if (time !== undefined) this.seek(time);
    this.play(playing);
    this.onsettle(true, !playing && !(this.behind && this.network?.stirred));
    this.#choice = this.behind ? [true, !playing] : null; // the phases are still to come
  }

  get now() {
    return this.time ?? this.loaded?.scene.still ?? 0;
  }

  get running() {
    return this.#previous !== null;
  }

  /** Browsers allow only about 16 contexts. */
  close() {
    for (const observer of this.observers) observer.disconnect();
    this.closed.abort();
    this.load(null);
    this.runner?.release();
  }

  #wake() {
    this.#request ??= requestAnimationFrame((now) => {
      this.#request = null;
      if (!this.#visible || !this.loaded) this.#previous = null;
      else if (this.picture.getClientRects().length) this.#tick(now / 1000);
      else this.#wake(); // JupyterLab hides the page for part of a frame, and no observer hears it
    });
  }

  #tick(now) {
    const { scene } = this.loaded;
    const moving = this.playing && scene.moves;
    if (moving && !this.behind && this.#previous !== null) {
      this.pace.note(now - this.#previous);
      this.time = this.now + Math.min(now - this.#previous, LONGEST_GAP);
    }
    this.#previous = moving && !this.behind ? now : null;
    const { bounds } = scene.uniforms;
    const ready = bounds && !scene.oscillators?.loop && this.now >= scene.oscillators?.ready;
    const [point, radius] = this.brush.over(ready && this.network, bounds);
    this.network?.brush(moving && point, radius ?? 1);
    const force = this.#glow[3];
    if (moving && point) this.#glow = [...point, radius, 0.5 + 0.5 * force];
    else this.#glow[3] = moving && force > 0.02 ? 0.8 * force : 0;
    const reached = this.#approach();
    if (reached < this.now && moving && !this.behind) this.time = reached; // slow motion
    this.bar.show(scene, this.now, moving);
    this.root.classList.toggle("escherly-playing", moving);
    if (reached < this.now) return this.#wake();
    const caughtUp = this.behind;
    this.behind = false;
    try {
      if (moving) this.draw(this.pace.scale, this.pace.rough);
      else this.#drawAtRest();
      this.#report("");
      if (moving) this.#wake();
      if (caughtUp) this.onsettle(...(this.#choice ?? []));
      this.#choice = null;
    } catch (error) {
      if (!this.runner?.gl.isContextLost()) this.#report(error.message);
    }
  }

  #drawAtRest() {
    const [rough, start] = [this.#rough, performance.now()];
    this.#rough = false;
    const { loaded } = this;
    const drawn = () => {
      this.#haste.note((performance.now() - start) / 1000, rough);
      if (rough && loaded === this.loaded) {
        this.#sharpening = setTimeout(() => this.#wake(), this.#haste.patience);
      }
    };
    if (!rough && this.#haste.needed && this.runner) return this.draw(1, false, drawn);
    this.draw(rough ? this.#haste.scale : 1, rough);
    this.runner.whenDrawn(drawn);
  }

  /** With something to call `afterward`, it draws gradually. */
  draw(scale = 1, rough = false, afterward = null) {
    const { largest } = (this.runner ??= this.#newRunner());
    this.#showCanvas(true);
    const sides = [this.picture.clientWidth, this.picture.clientHeight];
    const density = Math.min(devicePixelRatio, largest / Math.max(...sides)) * scale;
    const size = sides.map((side) => Math.max(1, Math.round(side * density)));
    const { turn, tilt } = this.view;
    const { pans, uniforms } = this.loaded.scene;
    this.runner.rough = rough;
    this.runner.view = pans || "escherly_turn" in uniforms ? this.view : null;
    const frame = this.loaded.scene.film && frameOf(this.loaded.scene, this.now);
    const shown = { ...this.loaded, ...frame && { scene: frame } };
    this.runner.draw(shown, size, frame?.still ?? this.now, this.#still, (scene, size, time) => {
      if (scene !== shown.scene) return { phases: this.#guests.get(scene)?.phases(time) };
      const phases = this.network?.phases(time);
      const glow = phases && { escherly_brush: this.#glow };
      return {
        phases,
        uniforms: { ...this.mouse.uniforms(size), ...glow, escherly_turn: [turn, tilt] },
      };
    }, afterward);
    this.frames++;
  }

  get #still() {
    return this.time === null && !(this.playing && this.loaded.scene.moves);
  }

  /** Step all the oscillators toward now, and give the time that the slowest has reached. */
  #approach() {
    let reached = this.network?.approach(this.now, STEPPING) ?? this.now;
    for (const [inset, network] of this.#guests) {
      const time = this.#still ? inset.still : this.now;
      network.seek(time);
      reached = Math.min(reached, this.now - (time - network.approach(time, STEPPING)));
    }
    return reached;
  }

  /** One that the browser takes away is replaced when next it is looked at. */
  #newRunner() {
    this.picture.querySelector("canvas")?.remove();
    const runner = new Runner(add(this.picture, "canvas", "canvas"));
    runner.gl.canvas.addEventListener(
      "webglcontextlost",
      () => runner === this.runner && this.#release(),
    );
    return runner;
  }

  #release() {
    this.runner?.release();
    this.runner = null;
    this.#showCanvas(false);
  }

  #showCanvas(shown) {
    this.root.classList.toggle("escherly-live", shown);
    this.bar.element.hidden = !shown;
    if (!shown) this.brush.over(null);
  }

  #report(trouble) {
    if (trouble) this.#showCanvas(false);
    if (trouble === this.trouble) return;
    this.trouble = trouble;
    const reason = trouble.split("\n")[0].replace(/[.\s]+$/, "");
    this.notice.textContent = reason && `This is a still. The browser cannot play it: ${reason}.`;
    this.ontrouble(trouble);
  }
}
