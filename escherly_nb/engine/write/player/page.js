// Starts a saved page. Its controls choose among scenes that were packed in advance.
import { patched, unpack } from "./arrays.js";
import { add } from "./elements.js";
import { Player } from "./player.js";

function addControl(parent, { name, labels, chosen, slides }, changed) {
  const row = add(parent, "label", "control");
  add(row, "span", "name", { textContent: name.replaceAll("_", " ") });
  const input = slides
    ? add(row, "input", "slider", { type: "range", max: labels.length - 1 })
    : add(row, "select", "menu");
  const readout = add(row, "output", "readout", { hidden: !slides, textContent: labels[chosen] });
  if (!slides) input.append(...labels.map((label, index) => new Option(label, index)));
  Object.assign(input, { name, value: chosen, ariaValueText: labels[chosen] });
  input.oninput = () => {
    readout.textContent = input.ariaValueText = labels[input.value];
    changed();
  };
  return input;
}

/** Each group of controls has a patch, from paths to values, for every way of setting them. */
function chosenPatch(groups, inputs) {
  return groups.flatMap(({ names, patches }) => patches[names.map((n) => inputs[n].value).join()]);
}

async function start(root, { show, blobs }) {
  const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const arrays = await unpack(
    Object.fromEntries(Object.entries(blobs).map(([key, text]) => [key, bytes(text)])),
  );
  const [{ scene, time, controls, groups }, player, inputs] = [arrays[show], new Player(root), {}];
  const load = () => player.load(patched(scene, chosenPatch(groups, inputs)), arrays);
  const panel = add(root, "div", "controls");
  for (const control of controls) inputs[control.name] = addControl(panel, control, load);
  const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
  load();
  player.seek(calm || !scene.moves ? null : time);
  player.play(!calm);
  root.querySelector(".escherly-picture").focus({ preventScroll: true, focusVisible: false });
}

start(
  document.querySelector(".escherly-player"),
  JSON.parse(document.getElementById("escherly-scene").textContent),
);
