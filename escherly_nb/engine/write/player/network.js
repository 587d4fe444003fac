// A scene's Kuramoto oscillators, stepped by RK4 as in kuramoto/network.py, and the brush on them.
const TURN = 2 * Math.PI;
const HANDED_ON = 0.25; // of the brush's full pull, at most, to all that lies downstream
const TAPE_BYTES = 32e6; // of earlier phases, kept so that scrubbing need not run from the start
const ARRAYS = ["omega", "theta0", "velocities", "positions", "arcs", "weights", "downstream"];

const GOLDEN_GAMMA = 0x9E3779B97F4A7C15n;

/** The `index`th normal random number from a `key`, as by draw_noise in kuramoto/equation.py. */
function normalNumber(key, index) {
  let bits = BigInt.asUintN(64, key + BigInt(index) * GOLDEN_GAMMA);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 30n)) * 0xBF58476D1CE4E5B9n);
  bits = BigInt.asUintN(64, (bits ^ (bits >> 27n)) * 0x94D049BB133111EBn);
  bits ^= bits >> 31n;
  const radius = Math.sqrt(-2 * Math.log((Number(bits >> 24n) + 0.5) / 2 ** 40));
  return radius * Math.sin(Number(bits & 0xFFFFFFn) * Math.PI / 2 ** 23);
}

class Network {
  constructor(description, arrays) {
    this.description = description;
    for (const name of ARRAYS) this[name] = arrays[description[name].key];
    this.first = Float64Array.from([...this.theta0, ...this.velocities]); // a state holds both
    const blanks = (like, length) => Array.from({ length }, () => new Float64Array(like.length));
    [this.pull, this.sines, this.cosines] = blanks(this.omega, 3);
    this.drive = this.omega.slice(); // the frequencies, plus the noise of the present step
    [this.probe, this.slope, this.sum] = blanks(this.first, 3);
    const { time, state } = description.shortcut ?? {};
    this.shortcuts = state ? [{ time, state: arrays[state.key], stirred: false }] : [];
    this.rewind();
  }

  /** Back to the start, with nothing stirred. */
  rewind() {
    [this.state, this.time, this.stirred] = [this.first.slice(), this.description.start, false];
    [this.tape, this.spacing] = [[...this.shortcuts], 0.25];
    this.#record();
  }

  /** Go on from `phases` at `time`, which a run from the start would not reach. */
  adopt(time, phases) {
    [this.state, this.time, this.stirred] = [this.#stateFrom(phases), time, true];
    this.tape = this.tape.filter((mark, index) => !index || mark.time < time);
    this.#record();
  }

  /** Bare phases move as fast as they would without inertia. */
  #stateFrom(phases) {
    if (phases.length === this.first.length) return phases.slice();
    const count = this.omega.length;
    this.drive.set(this.omega);
    this.#torque(phases);
    const both = [...phases.subarray(0, count), ...this.slope.subarray(0, count)];
    return Float64Array.from(both.slice(0, this.first.length));
  }

  /** Go on from where another was, if it began as this one does. */
  resume({ description, state, time }) {
    if (description.run === this.description.run) this.adopt(time, state);
  }

  /** Jump to the last kept phases before `time`. Going back forgets what was stirred after it. */
  seek(time) {
    if (time < this.time) this.tape = this.tape.filter((m) => !m.stirred || m.time <= time);
    const mark = this.#markBefore(time);
    if (time < this.time || mark.time > this.time) {
      Object.assign(this, mark, { state: mark.state.slice() });
    }
  }

  #markBefore(time) {
    return this.tape.findLast((mark) => mark.time <= time) ?? this.tape[0];
  }

  #record() {
    const { state, time, stirred } = this;
    this.tape.push({ state: state.slice(), time, stirred });
    this.tape.sort((a, b) => a.time - b.time);
    if (this.tape.length * state.byteLength < TAPE_BYTES) return;
    [this.tape, this.spacing] = [this.tape.filter((_, index) => index % 2 === 0), 2 * this.spacing];
  }

  /** The place of the oscillator that is nearest to a point. */
  nearest([x, y]) {
    const { positions } = this;
    const away = (n) => Math.hypot(positions[n] - x, positions[n + 1] - y);
    let best = 0;
    for (let n = 2; n < positions.length; n += 2) if (away(n) < away(best)) best = n;
    return [positions[best], positions[best + 1]];
  }

  /** Pull toward π by strength · (1 − x²/radius²)³ at a distance x from `point`, if there is one. */
  brush(point, radius) {
    this.pulling = point ? this.description.brush_strength : 0;
    const [x, y] = point || [0, 0];
    for (let i = 0; i < this.pull.length; i++) {
      const square = (this.positions[2 * i] - x) ** 2 + (this.positions[2 * i + 1] - y) ** 2;
      this.pull[i] = this.pulling * Math.max(0, 1 - square / radius ** 2) ** 3;
    }
    const { pull, downstream, pulling } = this;
    for (let n = 0; pulling && n < downstream.length; n += 2) {
      const handed = Math.min(pull[downstream[n]], HANDED_ON * pulling);
      pull[downstream[n + 1]] = Math.max(pull[downstream[n + 1]], handed);
    }
  }

  /** Step toward `time` for at most so many milliseconds, and give the time reached. */
  approach(time, milliseconds = Infinity) {
    const [{ step }, deadline] = [this.description, performance.now() + milliseconds];
    if (this.pulling && time < this.time) {
      [this.state, this.time] = [this.#stateFrom(this.phases(time)), time];
    }
    if (this.pulling && !this.stirred) this.adopt(this.time, this.state);
    while (this.time + step * (1 - 1e-6) <= time) {
      this.#advance(this.state, step);
      this.time += step;
      if (this.time >= this.#markBefore(this.time).time + this.spacing) this.#record();
      if (performance.now() > deadline && this.time + step <= time) return this.time;
    }
    return time;
  }

  /** From 0 to 2π, at a time that has been approached. */
  phases(time) {
    const [state, rest] = [this.state.slice(), time - this.time];
    if (rest > 0) this.#advance(state, rest);
    const phases = state.subarray(0, this.omega.length);
    const turned = Math.min(rest, 0) * this.description.drift;
    return phases.map((phase) => phase + turned - TURN * Math.floor((phase + turned) / TURN));
  }

  /** White noise is held steady through each step. */
  #drawNoise() {
    const { omega, drive, description: { noise, noise_key, start, step } } = this;
    const first = Math.max(0, Math.floor((this.time - start) / step + 1e-6)) * omega.length;
    const key = BigInt(noise_key);
    for (let i = 0; i < omega.length; i++) {
      drive[i] = omega[i] + noise / Math.sqrt(step) * normalNumber(key, first + i);
    }
  }

  #advance(state, seconds) {
    if (this.description.noise) this.#drawNoise();
    const { probe, slope, sum, description: { fastest, inertia }, pulling = 0 } = this;
    const [stiffness, count] = [fastest + pulling, this.omega.length];
    const rate = inertia ? Math.max(1 / inertia, Math.sqrt(stiffness / inertia)) : stiffness;
    const parts = Math.max(1, Math.ceil((rate * seconds) / 2 - 1e-6));
    const size = seconds / parts;
    for (let part = 0; part < parts; part++) {
      probe.set(state);
      sum.fill(0);
      for (const [weight, ahead] of [[1, 0.5], [2, 0.5], [2, 1], [1, 0]]) {
        this.#torque(probe);
        for (let i = 0; inertia && i < count; i++) {
          slope[count + i] = (slope[i] - probe[count + i]) / inertia;
          slope[i] = probe[count + i];
        }
        for (let i = 0; i < state.length; i++) {
          sum[i] += weight * slope[i];
          probe[i] = state[i] + ahead * size * slope[i];
        }
      }
      for (let i = 0; i < state.length; i++) state[i] += (size / 6) * sum[i];
    }
  }

  /** sin(θⱼ − θᵢ − α) is expanded, so that it takes one sine and one cosine for each oscillator. */
  #torque(phases) {
    const { omega, arcs, weights, pull, sines, cosines, slope } = this;
    const { lag, mean_field, harmonics } = this.description;
    slope.set(this.drive);
    for (const [number, weight] of harmonics.entries()) {
      const [sinLag, cosLag] = [weight * Math.sin(lag), weight * Math.cos(lag)];
      let [allSines, allCosines] = [0, 0];
      for (let i = 0; i < omega.length; i++) {
        allSines += sines[i] = Math.sin((number + 1) * phases[i]);
        allCosines += cosines[i] = Math.cos((number + 1) * phases[i]);
      }
      const toward = (i, sine, cosine) =>
        (sine * cosines[i] - cosine * sines[i]) * cosLag -
        (cosine * cosines[i] + sine * sines[i]) * sinLag;
      for (let i = 0; i < omega.length; i++) {
        slope[i] += (number ? 0 : pull[i] * sines[i]) +
          mean_field * toward(i, allSines, allCosines);
      }
      for (let arc = 0; arc < weights.length; arc++) {
        const i = arcs[2 * arc], j = arcs[2 * arc + 1];
        slope[i] += weights[arc] * toward(i, sines[j], cosines[j]);
      }
    }
  }
}

/** One period of a run, bent so that it closes, as by LoopClosure in kuramoto/network.py. */
class LoopedNetwork extends Network {
  constructor(description, arrays) {
    super(description, arrays);
    [this.gaps, this.kinks] = ["gaps", "kinks"].map((name) => arrays[description.loop[name].key]);
  }

  /** Seconds into the period. */
  #into(time) {
    const { start, loop: { seconds } } = this.description;
    return (((time - start) % seconds) + seconds) % seconds;
  }

  seek(time) {
    super.seek(this.description.start + this.#into(time));
  }

  approach(time, milliseconds) {
    const within = this.description.start + this.#into(time);
    this.seek(time);
    return time - (within - super.approach(within, milliseconds));
  }

  phases(time) {
    const [{ start, loop: { seconds, easing } }, into] = [this.description, this.#into(time)];
    const late = Math.max(0, 1 - (seconds - into) / easing);
    return super.phases(start + into).map((phase, i) => {
      phase += this.gaps[i] * into / seconds + this.kinks[i] * easing * late ** 2 * (late - 1);
      return phase - TURN * Math.floor(phase / TURN);
    });
  }
}

export const networkFor = (description, arrays) =>
  new (description.loop ? LoopedNetwork : Network)(description, arrays);
