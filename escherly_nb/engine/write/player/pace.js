// Trades resolution and detail for speed, by how long this browser's own frames take.
const [SLOW, AIM, BRISK] = [1 / 24, 1 / 36, 1 / 50]; // seconds a frame
const COARSEST = 0.5 / Math.max(1, devicePixelRatio);
const PROMPT = 0.1; // seconds within which the picture should follow a control
const ROUGHEST = 0.35 / Math.max(1, devicePixelRatio);

/** For a picture that plays. */
export class Pace {
  scale = 1;
  /** Whether even the coarsest scale was too slow. */
  rough = false;
  #ceiling = 1;
  #gaps = [];
  #seconds = 0;

  /** Hear how long a frame took. The median is judged, so that one hitch counts for nothing. */
  note(seconds) {
    this.#gaps.push(seconds);
    if ((this.#seconds += seconds) < 0.5 || this.#gaps.length < 3) return;
    const usual = this.#gaps.sort((a, b) => a - b)[this.#gaps.length >> 1];
    [this.#gaps, this.#seconds] = [[], 0];
    if (usual > SLOW) {
      this.rough ||= this.scale === COARSEST && usual > PROMPT;
      this.#ceiling = Math.max(COARSEST, 0.9 * this.scale);
      this.scale = Math.max(COARSEST, this.scale * Math.sqrt(AIM / usual));
    } else if (usual < BRISK) {
      this.#ceiling = Math.min(1, this.#ceiling + 0.005);
      this.scale = Math.min(this.#ceiling, 1.15 * this.scale);
    }
  }
}

/** For a picture that follows a control: it is rough at first, if the last sharp one was slow. */
export class Haste {
  /** That of the next rough picture. */
  scale = 0.4;
  #sharp = 0;

  get needed() {
    return this.#sharp > PROMPT;
  }

  /** Milliseconds to wait before sharpening. A change that came meanwhile would wait for it. */
  get patience() {
    return 1000 * Math.min(0.1 + this.#sharp / 4, 0.5);
  }

  note(seconds, rough) {
    if (!rough) this.#sharp = seconds;
    else this.scale = Math.min(Math.max(this.scale * Math.sqrt(PROMPT / seconds), ROUGHEST), 1);
  }
}
