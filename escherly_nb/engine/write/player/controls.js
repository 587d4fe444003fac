// A figure's sliders, menus and checkboxes. Each stands at one of its numbered stops.
import { add } from "./elements.js";

/** Gives its input, whose `stop` can be read and set. */
export function addControl(parent, { name, title, labels, chosen, kind }, changed) {
  const row = add(parent, "label", "control");
  add(row, "span", "name", { textContent: title });
  const input = kind === "menu" ? add(row, "select", "menu") : add(row, "input", kind, {
    type: kind === "slider" ? "range" : "checkbox",
    max: labels.length - 1,
  });
  if (kind === "menu") input.append(...labels.map((label, index) => new Option(label, index)));
  const readout = add(row, "output", "readout", { hidden: kind !== "slider", ariaLive: "off" });
  // The slider keeps its length, whichever label shows.
  readout.style.minWidth = `${Math.min(Math.max(...labels.map((label) => label.length)), 16)}ch`;
  Object.defineProperty(input, "stop", {
    get: () => kind === "switch" ? +input.checked : +input.value,
    set(stop) {
      input[kind === "switch" ? "checked" : "value"] = stop;
      readout.textContent = input.ariaValueText = labels[input.stop];
    },
  });
  Object.assign(input, { name, stop: chosen, ariaLabel: title });
  input.oninput = () => {
    input.stop = +input.stop; // which shows its label
    changed();
  };
  return input;
}

/** The patches for the stops that the `inputs` are at, or null if those do not go together. */
export function chosenPatch(groups, inputs) {
  const chosen = groups.map(({ names, patches }) =>
    patches[names.map((n) => inputs[n].stop).join()]
  );
  return chosen.includes(null) ? null : chosen.flat();
}

/** Fade each control whose stops all give the same picture, as the others now stand. */
export function fadeIdle(groups, inputs) {
  for (const { names, patches } of groups) {
    for (const name of names) {
      const isInReach = (key) =>
        key.split(",").every((stop, n) => names[n] === name || +stop === inputs[names[n]].stop);
      const pictures = Object.keys(patches).filter(isInReach).map((key) => patches[key]);
      const isIdle = new Set(pictures.map((patch) => JSON.stringify(patch))).size === 1;
      inputs[name].parentElement.style.opacity = isIdle ? 0.45 : 1;
    }
  }
}
