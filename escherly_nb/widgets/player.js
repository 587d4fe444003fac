// The player in a notebook. Python sends a scene, or else a picture.
import { unpack } from "../export/player/arrays.js";
import { add } from "../export/player/elements.js";
import { Player } from "../export/player/player.js";

const REPORT_EVERY = 1000; // milliseconds

/** Drags on the picture go to Python, as fractions from its top left. */
function reportDrags(picture, model) {
  let drag = null;
  const place = (event) => {
    const { left, top, width, height } = picture.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height];
  };
  const report = () => model.send({ start: drag.start, end: drag.end, first: !drag.sent });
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
  const picture = add(root, "div", "picture");
  const still = add(picture, "img", "still", { draggable: false, alt: "" });
  add(root, "p", "notice").classList.add("tex2jax_ignore");
  const player = new Player(root);
  let [arrays, latest, reporting] = [{}, null, false];

  function report(values) {
    reporting = true;
    for (const [name, value] of Object.entries(values)) model.set(name, value);
    model.save_changes();
    reporting = false;
  }
  player.onsettle = () => {
    const known = player.swarm && !player.behind;
    const seen = Float64Array.from(known ? [player.now, ...player.swarm.phases(player.now)] : []);
    report({ time: player.time, playing: player.playing, _seen: new DataView(seen.buffer) });
  };
  player.ontrouble = (trouble) => report({ trouble });
  const timer = setInterval(() => player.running && player.onsettle(), REPORT_EVERY);

  const followers = {
    value() {
      URL.revokeObjectURL(still.src);
      const png = new Blob([model.get("value")], { type: "image/png" });
      if (png.size) still.src = URL.createObjectURL(png);
    },
    time: () => player.seek(model.get("time")),
    playing: () => player.play(model.get("playing")),
    async _scene() {
      const scene = (latest = model.get("_scene"));
      const unpacked = await unpack(model.get("_blobs"), arrays);
      if (scene === latest) player.load(scene, arrays = unpacked);
    },
  };
  for (const [name, follow] of Object.entries(followers)) {
    model.on(`change:${name}`, () => reporting || follow());
    follow();
  }
  if (model.get("_draggable")) reportDrags(picture, model);
  return () => {
    latest = undefined;
    clearInterval(timer);
    URL.revokeObjectURL(still.src);
    player.close();
  };
}

export default { render };
