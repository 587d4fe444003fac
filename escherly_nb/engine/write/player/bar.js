// The buttons and the timeline, and the space bar.
import { add } from "./elements.js";

const TAKES_SPACE = "input:not([type=range]), textarea, select, button, summary, [contenteditable]";

/** The first time that looks like this one, if it repeats every `period` from a `start`. */
function withinLoop(time, start, period) {
  return start === null ? time : start + (time - start) % period;
}

export class Bar {
  constructor(player) {
    const { root } = player;
    this.element = add(root, "div", "bar", { hidden: true });
    const button = (name, title, onclick) =>
      add(this.element, "button", name, { title, ariaLabel: title, onclick });
    this.toggle = button("toggle", "Play", () => player.choose(!player.playing));
    this.replay = button("replay", "Play from the start", () => player.choose(true, 0));
    this.timeline = add(this.element, "input", "timeline", { type: "range", step: "any" });
    this.timeline.ariaLabel = "Time";
    this.timeline.oninput = () => {
      player.playing = false;
      player.seek(this.timeline.valueAsNumber);
    };
    this.timeline.onchange = () => player.choose(false);
    this.clock = add(this.element, "span", "clock");
    this.hint = add(this.element, "span", "advice");
    button(
      "enlarge",
      "Full screen",
      () => document.fullscreenElement ? document.exitFullscreen() : root.requestFullscreen(),
    ).hidden = !document.fullscreenEnabled;

    addEventListener("keydown", (event) => {
      const ours = root.matches(".escherly-page, :hover, :focus-within") && !this.toggle.hidden;
      if (event.key !== " " || !ours || event.target.closest?.(TAKES_SPACE)) return;
      event.preventDefault();
      if (!event.repeat) player.choose(!player.playing);
    }, { capture: true, signal: player.closed.signal });
  }

  show({ moves, seconds, loop }, now, playing) {
    const time = now > seconds && loop ? withinLoop(now, ...loop) : now;
    this.toggle.hidden =
      this.replay.hidden =
      this.timeline.hidden =
      this.clock.hidden =
        !moves;
    this.toggle.title = this.toggle.ariaLabel = playing ? "Pause" : "Play";
    Object.assign(this.timeline, { max: seconds, value: time });
    this.clock.textContent = `${time.toFixed(1)} s`;
    // While it plays, a screen reader would never stop talking.
    this.timeline.ariaValueText = playing ? "playing" : `${time.toFixed(1)} seconds`;
  }
}
