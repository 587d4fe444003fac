// The player in a notebook. Python sends a scene, or else a picture.
import { unpack } from "../engine/write/player/arrays.js";
import { add, keepKeys } from "../engine/write/player/elements.js";
import { Player } from "../engine/write/player/player.js";
import { tellPython } from "./kernel.js";
import { hideStill } from "./still.js";

const REPORT_EVERY = 500; // milliseconds
const MOST_BYTES = 64e6;

/** The compressed arrays that this widget has been sent, by key. The last used come last. */
const received = new Map();

function remember(blobs) {
  for (const [key, bytes] of blobs) {
    received.delete(key);
    received.set(key, bytes);
  }
}

/** Those with these keys. It lets go of the oldest others, if there are too many. */
function recalled(keys) {
  const blobs = keys.map((key) => [key, received.get(key)]);
  remember(blobs);
  let size = [...received.values()].reduce((sum, bytes) => sum + bytes.byteLength, 0);
  for (const [key, bytes] of received) {
    if (size < MOST_BYTES || keys.includes(key)) break;
    size -= bytes.byteLength;
    received.delete(key);
  }
  return Object.fromEntries(blobs);
}

/** Drags on the picture go to Python, as fractions from its top left. */
function reportDrags(picture, model) {
  let drag = null;
  const place = (event) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height];
  };
  const report = () => tellPython(model, { start: drag.start, end: drag.end, first: !drag.sent });
  Object.assign(picture.style, { cursor: "grab", touchAction: "none" });
  picture.onpointerdown = (event) => {
    drag = { start: place(event) };
    picture.setPointerCapture(event.pointerId);
  };
  picture.onpointermove = (event) => {
    if (!drag) return;
    drag.end = place(event);
    if (event.timeStamp - drag.sent < 100) return;
    report();
    drag.sent = event.timeStamp;
  };
  picture.onlostpointercapture = () => {
    if (drag?.end) report();
    drag = null;
  };
}

function render({ model, el }) {
  const root = add(el, "div", "player");
  keepKeys(root);
  const picture = add(root, "div", "picture", { role: "img", ariaLabel: "The picture" });
  const still = add(picture, "img", "still", { draggable: false, alt: "" });
  add(root, "p", "notice").classList.add("tex2jax_ignore");
  const lateness = add(picture, "p", "lateness", { role: "status" });
  lateness.classList.add("tex2jax_ignore");
  const showStill = hideStill(model, root);
  const [player, view] = [new Player(root), Math.random().toString(36)];
  let [arrays, latest, turn] = [{}, null, null];

  player.onsettle = (chosen = false, keep = false) => {
    const { network, now, time, playing, behind } = player;
    const seen = network && { run: network.description.run, time: now, stirred: network.stirred };
    const phases = network && !behind ? [network.phases(now).buffer] : [];
    tellPython(model, { turn, view, chosen, keep, time, playing, seen }, phases);
  };
  player.ontrouble = (trouble) => {
    model.set("trouble", trouble);
    model.save_changes();
  };
  const timer = setInterval(() => player.running && player.onsettle(), REPORT_EVERY);

  function followCue() {
    const { time, playing, stir, ...cue } = model.get("_cue");
    const { network } = player;
    turn = cue.turn;
    if (stir && stir.run === network?.description.run) {
      const { buffer, byteOffset, byteLength } = stir.phases;
      network.adopt(stir.time, new Float64Array(buffer.slice(byteOffset, byteOffset + byteLength)));
    } else if (network?.stirred) network.rewind();
    player.seek(time);
    player.play(playing);
  }
  function showLateness() {
    const fault = model.get("fault");
    lateness.textContent = fault ? `This picture is out of date. ${fault}` : "Drawing…";
    root.classList.toggle("escherly-behind", model.get("_behind"));
    root.classList.toggle("escherly-failed", Boolean(fault));
  }
  const followers = {
    value() {
      URL.revokeObjectURL(still.src);
      const png = new Blob([model.get("value")], { type: "image/png" });
      if (png.size) still.src = URL.createObjectURL(png);
    },
    _behind: showLateness,
    fault: showLateness,
    _cue() {
      const cue = model.get("_cue");
      if (cue.turn !== turn || (cue.chosen && cue.view !== view)) followCue();
    },
    async _scene() {
      const scene = (latest = model.get("_scene"));
      remember(Object.entries(model.get("_blobs")));
      const keys = scene?.keys ?? [];
      const lacks = keys.filter((key) => !received.has(key));
      if (lacks.length) return tellPython(model, { lacks });
      const unpacked = await unpack(recalled(keys), arrays);
      if (scene !== latest) return;
      const first = !player.network;
      player.load(scene, arrays = unpacked);
      if (first && player.network) followCue();
    },
  };
  for (const [name, follow] of Object.entries(followers)) {
    model.on(`change:${name}`, follow);
    follow();
  }
  model.on("msg:custom", ({ keys }, buffers) => {
    remember(keys.map((key, number) => [key, buffers[number]]));
    followers._scene();
  });
  if (model.get("_draggable")) reportDrags(picture, model);
  return () => {
    latest = undefined;
    clearInterval(timer);
    URL.revokeObjectURL(still.src);
    showStill();
    player.close();
  };
}

export default { render };
