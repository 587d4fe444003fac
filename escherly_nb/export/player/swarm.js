// A scene's Kuramoto oscillators, stepped by RK4 as in forms/swarm.py, and the brush on them.
const TURN = 2 * Math.PI;

export class Swarm {
  constructor(description, arrays) {
    this.description = description;
    for (const name of ["omega", "theta0", "positions", "arcs", "weights"]) {
      this[name] = arrays[description[name].key];
    }
    const blank = () => new Float64Array(this.omega.length);
    [this.pull, this.sines, this.cosines] = [blank(), blank(), blank()];
    [this.probe, this.slope, this.sum] = [blank(), blank(), blank()];
    this.rewind();
  }

  rewind() {
    [this.state, this.time] = [this.theta0.slice(), this.description.start];
    this.stirred = false;
  }

  /** Go on from where another was, if it began as this one does. */
  resume({ description, state, time, stirred }) {
    if (description.theta0.key !== this.description.theta0.key) return;
    Object.assign(this, { state, time, stirred });
  }

  /** Pull toward π by strength · (1 − x²/radius²)³ at a distance x from `point`, if there is one. */
  brush(point, radius) {
    this.pulling = point ? this.description.brush_strength : 0;
    const [x, y] = point ?? [0, 0];
    for (let i = 0; i < this.pull.length; i++) {
      const square = (this.positions[2 * i] - x) ** 2 + (this.positions[2 * i + 1] - y) ** 2;
      this.pull[i] = this.pulling * Math.max(0, 1 - square / radius ** 2) ** 3;
    }
  }

  /** Step toward `time` for at most so many milliseconds, and give the time reached. */
  approach(time, milliseconds = Infinity) {
    const [{ step }, deadline] = [this.description, performance.now() + milliseconds];
    if (this.pulling && time < this.time) [this.state, this.time] = [this.phases(time), time];
    this.stirred ||= this.pulling > 0;
    while (this.time + step * (1 - 1e-6) <= time) {
      this.#advance(this.state, step);
      this.time += step;
      if (performance.now() > deadline && this.time + step <= time) return this.time;
    }
    return time;
  }

  /** From 0 to 2π, at a time that has been approached. */
  phases(time) {
    const [phases, rest] = [this.state.slice(), time - this.time];
    if (rest > 0) this.#advance(phases, rest);
    const turned = Math.min(rest, 0) * this.description.drift;
    return phases.map((phase) => phase + turned - TURN * Math.floor((phase + turned) / TURN));
  }

  #advance(phases, seconds) {
    const { probe, slope, sum, description: { fastest }, pulling = 0 } = this;
    const parts = Math.max(1, Math.ceil(((fastest + pulling) * seconds) / 2 - 1e-6));
    const size = seconds / parts;
    for (let part = 0; part < parts; part++) {
      probe.set(phases);
      sum.fill(0);
      for (const [weight, ahead] of [[1, 0.5], [2, 0.5], [2, 1], [1, 0]]) {
        this.#slope(probe);
        for (let i = 0; i < phases.length; i++) {
          sum[i] += weight * slope[i];
          probe[i] = phases[i] + ahead * size * slope[i];
        }
      }
      for (let i = 0; i < phases.length; i++) phases[i] += (size / 6) * sum[i];
    }
  }

  /** sin(θⱼ − θᵢ − α) is expanded, so that it takes one sine and one cosine for each oscillator. */
  #slope(phases) {
    const { omega, arcs, weights, pull, sines, cosines, slope } = this;
    const { lag, mean_field } = this.description;
    const [sinLag, cosLag] = [Math.sin(lag), Math.cos(lag)];
    let [allSines, allCosines] = [0, 0];
    for (let i = 0; i < phases.length; i++) {
      allSines += sines[i] = Math.sin(phases[i]);
      allCosines += cosines[i] = Math.cos(phases[i]);
    }
    const toward = (i, sine, cosine) =>
      (sine * cosines[i] - cosine * sines[i]) * cosLag -
      (cosine * cosines[i] + sine * sines[i]) * sinLag;
    for (let i = 0; i < phases.length; i++) {
      slope[i] = omega[i] + pull[i] * sines[i] + mean_field * toward(i, allSines, allCosines);
    }
    for (let arc = 0; arc < weights.length; arc++) {
      const i = arcs[2 * arc], j = arcs[2 * arc + 1];
      slope[i] += weights[arc] * toward(i, sines[j], cosines[j]);
    }
  }
}
