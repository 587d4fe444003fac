// A figure that needs no Python. Its controls choose among scenes that were packed in advance.
import { patched, unpack } from "./arrays.js";
import { addControl, chosenPatch, fadeIdle } from "./controls.js";
import { add, keepKeys } from "./elements.js";
import { followGestures } from "./gestures.js";
import { Player } from "./player.js";

const [WIDEST, CLOSEST] = [0.25, 32];
const within = (value, low, high) => Math.min(Math.max(value, low), high);

/** A page keeps one copy of each array, which may lie in another figure. */
function bytesOf(digest, figure) {
  const selector = `script[data-escherly="${digest}"]`;
  const text = atob((figure.querySelector(selector) ?? document.querySelector(selector)).text);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return bytes;
}

/** What a drag does to a `player`'s present scene, with a hint for the reader. */
function gesturesFor(player, orbit) {
  const { scene } = player.loaded ?? {};
  const set = (view) => player.look({ ...player.view, ...view });
  const { zoom, x, y, turn, tilt } = player.view;
  const reset = () => set({ zoom: 1, x: 0, y: 0, turn: 0, tilt: 0 });
  const zoomAbout = (by, [across, down]) => {
    const closer = within(zoom * by, WIDEST, CLOSEST) / zoom;
    const up = 1 - down;
    set({ zoom: zoom * closer, x: (x + across) * closer - across, y: (y + up) * closer - up });
  };
  if (!scene || scene.oscillators || player.mouse.wanted) return {};
  if (scene.pans) {
    const move = (dx, dy) => set({ x: x - dx, y: y + dy });
    return { move, zoom: zoomAbout, reset, hint: "Drag to move. Click, then scroll to zoom." };
  }
  if ("escherly_turn" in scene.uniforms) {
    const move = (dx, dy) => set({ turn: turn + 5 * dx, tilt: within(tilt + 4 * dy, -2.2, 1.6) });
    return { move, zoom: zoomAbout, reset, hint: "Drag to turn. Double-click to go back." };
  }
  if (!orbit || orbit.disabled || orbit.type !== "range") return {};
  function move(dx) {
    if (!(Math.abs(orbit.exact - orbit.stop) <= 0.5)) orbit.exact = orbit.stop;
    orbit.exact = within(orbit.exact - 0.6 * dx * orbit.max, 0, +orbit.max);
    if (orbit.stop !== (orbit.stop = Math.round(orbit.exact))) orbit.oninput();
  }
  return { move, hint: "Drag to turn." };
}

function startFigure(element) {
  const figure = element.parentElement;
  const data = JSON.parse(element.querySelector("script").text);
  const fillsWindow = figure.parentElement.matches(".escherly-window");
  // A host may have copied a figure that had started already.
  for (const part of figure.querySelectorAll(".escherly-controls, .escherly-bar")) part.remove();
  const panel = add(figure, "div", "controls");
  element.after(panel);
  keepKeys(figure);
  const [inputs, players] = [{}, []];
  let [show, arrays] = [];
  for (const control of data.controls) inputs[control.name] = addControl(panel, control, load);
  const clash = add(panel, "p", "clash", { role: "status" });

  function load() {
    if (!show) return;
    const stage = show.stages[inputs.stage?.stop];
    for (const { name, chosen } of data.controls.filter(({ name }) => name !== "stage")) {
      inputs[name].disabled = Boolean(stage);
      if (stage) inputs[name].stop = chosen; // the stages are those of the first piece
    }
    fadeIdle(show.groups, inputs);
    const patch = stage ? [] : chosenPatch(show.groups, inputs);
    clash.textContent = patch ? "" : "There is no picture for this choice.";
    figure.classList.toggle("escherly-failed", !patch);
    if (!patch) return;
    const scenes = stage ?? patched(show.scenes, patch);
    players.forEach((player, number) => {
      player.load(scenes[number], arrays);
      const { hint = "" } = gesturesFor(player, inputs.orbit);
      player.bar.hint.textContent = hint;
      player.picture.classList.toggle("escherly-grabbed", Boolean(hint));
    });
  }

  async function wake() {
    const blobs = Object.entries(data.blobs).map(([key, digest]) => [key, bytesOf(digest, figure)]);
    arrays = await unpack(Object.fromEntries(blobs));
    for (const root of element.querySelectorAll(".escherly-player")) {
      root.classList.toggle("escherly-page", fillsWindow);
      const player = new Player(root);
      player.frugal = true;
      followGestures(player.picture, () => gesturesFor(player, inputs.orbit));
      players.push(player);
    }
    show = arrays[data.show];
    load();
    const isCalm = matchMedia("(prefers-reduced-motion: reduce)").matches;
    for (const player of players) {
      player.seek((isCalm && data.playing) || !player.loaded?.scene.moves ? null : data.time);
      player.play(data.playing && !isCalm);
      // Pictures side by side keep the same time.
      player.onsettle = (chosen) => {
        for (const other of players.filter((other) => chosen && other !== player)) {
          other.seek(player.time);
          other.play(player.playing);
        }
      };
    }
    if (fillsWindow) players[0].picture.focus({ preventScroll: true, focusVisible: false });
  }
  const watcher = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    wake();
  }, { rootMargin: "50%" });
  watcher.observe(element);
}

export function defineFigure(name) {
  class LiveFigure extends HTMLElement {
    connectedCallback() {
      // A notebook takes its outputs off the page and puts them back, as it scrolls.
      if (!this.started) setTimeout(() => startFigure(this));
      this.started = true;
    }
  }
  if (!customElements.get(name)) customElements.define(name, LiveFigure);
}
