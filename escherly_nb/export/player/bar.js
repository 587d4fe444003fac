// The buttons and the timeline.
import { add } from "./elements.js";

export class Bar {
  constructor(player) {
    const { root } = player;
    this.element = add(root, "div", "bar", { hidden: true });
    this.toggle = add(this.element, "button", "toggle");
    this.timeline = add(this.element, "input", "timeline", { type: "range", step: "any" });
    this.timeline.ariaLabel = "Time";
    this.clock = add(this.element, "span", "clock");
    const enlarge = add(this.element, "button", "enlarge", { hidden: !root.requestFullscreen });
    enlarge.title = enlarge.ariaLabel = "Full screen";

    this.toggle.onclick = () => player.play(!player.playing);
    this.timeline.oninput = () => {
      const time = this.timeline.valueAsNumber;
      player.play(false);
      player.seek(time);
    };
    enlarge.onclick = () =>
      document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen();
  }

  show({ moves, seconds }, time, playing) {
    this.toggle.hidden = this.timeline.hidden = this.clock.hidden = !moves;
    this.toggle.title = this.toggle.ariaLabel = playing ? "Pause" : "Play";
    Object.assign(this.timeline, { max: seconds, value: time });
    this.clock.textContent = `${time.toFixed(1)} s`;
  }
}
