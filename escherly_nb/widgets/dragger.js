// Boxes on a picture. Drag inside one to move it, or by its corner to resize it.
import { add } from "../engine/write/player/elements.js";

const LEAST = 0.02;
const BACKDROP_SIZE = 400;
const CORNERS_SIZE = 1200;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function moved([left, top, right, bottom], dx, dy, free) {
  const [x, y] = free ? [(right - left) / 2, (bottom - top) / 2] : [0, 0]; // may hang over the edge
  [dx, dy] = [clamp(dx, -left - x, 1 - right + x), clamp(dy, -top - y, 1 - bottom + y)];
  return [left + dx, top + dy, right + dx, bottom + dy];
}

function stretched([left, top, right, bottom], dx, dy, free) {
  const end = (start, wanted) => clamp(wanted, start + LEAST, free ? 2 : Math.min(1, start + 0.95));
  return [left, top, end(left, right + dx), end(top, bottom + dy)];
}

/** The same for a box that is turned by `rotation` degrees. Its opposite corner stays put. */
function stretchedAslant(box, dx, dy, free, rotation, aspect) {
  const turned = (x, y, degrees) => {
    const [cos, sin] = [Math.cos(degrees * Math.PI / 180), Math.sin(degrees * Math.PI / 180)];
    return [x * cos - y * sin / aspect, x * sin * aspect + y * cos];
  };
  const edges = stretched(box, ...turned(dx, dy, rotation), free);
  const growth = [(edges[2] - box[2]) / 2, (edges[3] - box[3]) / 2];
  const shift = turned(...growth, -rotation).map((part, axis) => part - growth[axis]);
  return edges.map((edge, side) => edge + shift[side % 2]);
}

function grown([left, top, right, bottom], dx, dy) {
  const [width, height] = [right - left, bottom - top];
  const room = Math.min(Math.min(left, 1 - right) / width, Math.min(top, 1 - bottom) / height);
  const share = clamp((dx / width + dy / height) / 2, LEAST / width - 0.5, room);
  return [
    left - share * width,
    top - share * height,
    right + share * width,
    bottom + share * height,
  ];
}

/** Four corners that are dragged one by one. Gives a function that shows them, or hides them. */
function addCorners(stage, image, link) {
  const shade = add(stage, "div", "shade");
  let [corners, gesture] = [null, null];
  const dots = [0, 2, 4, 6].map((at) => {
    const dot = add(stage, "div", "dot", { title: "Drag this corner, or use the arrow keys" });
    function moveTo(place, gesture) {
      show(corners.toSpliced(at, 2, ...place.map((share) => clamp(share, 0, 1))));
      link.send({ do: "box", box: corners, gesture });
    }
    dot.tabIndex = 0;
    dot.onkeydown = (event) => {
      if (!ARROWS[event.key]) return;
      event.preventDefault();
      const sides = [image.naturalWidth, image.naturalHeight];
      const place = ARROWS[event.key].map((by, axis) => corners[at + axis] + by / sides[axis]);
      moveTo(place, dot.gesture ??= link.gesture());
    };
    dot.onpointerdown = (event) => {
      gesture = link.gesture();
      dot.setPointerCapture(event.pointerId);
    };
    dot.onpointermove = (event) => {
      if (!gesture) return;
      const { left, top, width, height } = image.getBoundingClientRect();
      moveTo([(event.clientX - left) / width, (event.clientY - top) / height], gesture);
    };
    dot.onlostpointercapture = () => {
      gesture = null;
      link.onidle();
    };
    return dot;
  });
  function show(given) {
    corners = given;
    for (const element of [shade, ...dots]) element.hidden = !corners;
    if (!corners) return;
    const places = dots.map((_, n) => corners.slice(2 * n, 2 * n + 2).map((v) => `${100 * v}%`));
    places.forEach(([left, top], n) => Object.assign(dots[n].style, { left, top }));
    shade.style.clipPath = `polygon(${places.map((place) => place.join(" ")).join()})`;
  }
  return (given) => gesture || show(given);
}

/** Gives a function that shows a piece's boxes, or hides them. */
export function addDragger(parent, link) {
  const stage = add(parent, "div", "stage");
  const image = add(stage, "img", "backdrop", { draggable: false, alt: "" });
  const fault = add(parent, "p", "fault", { role: "alert" });
  const around = add(stage, "div", "around");
  const [elements, showCorners] = [[], addCorners(stage, image, link)];
  let [drag, boxes] = [null, []];

  function outline(element, edges, { round, rotation } = {}) {
    element.hidden = !edges;
    if (!edges) return;
    const [left, top, right, bottom] = edges;
    element.style.inset = [top, 1 - right, 1 - bottom, left].map((v) => `${100 * v}%`).join(" ");
    Object.assign(element.style, { borderRadius: round ? "50%" : "0", rotate: `${-rotation}deg` });
  }
  function addBox(number) {
    const box = add(stage, "div", "box", { title: "Drag the box, or its corner" });
    const corner = add(box, "div", "corner");
    box.onpointerdown = (event) => {
      const reshape = event.target !== corner
        ? moved
        : boxes[number].round
        ? grown
        : stretchedAslant;
      const [x, y, gesture] = [event.clientX, event.clientY, link.gesture()];
      drag = { reshape, x, y, gesture, ...boxes[number] };
      box.setPointerCapture(event.pointerId);
    };
    box.onpointermove = (event) => {
      if (!drag) return;
      const { width, height } = image.getBoundingClientRect();
      const [dx, dy] = [(event.clientX - drag.x) / width, (event.clientY - drag.y) / height];
      const edges = drag.reshape(drag.box, dx, dy, drag.free, drag.rotation, width / height);
      outline(box, edges, drag);
      link.send({ do: "box", which: number, box: edges, gesture: drag.gesture });
    };
    box.onlostpointercapture = () => {
      drag = null;
      link.onidle();
    };
    return box;
  }
  return (given) => {
    stage.hidden = !given;
    fault.textContent = given?.boxes[0].fault ?? "";
    if (!given || drag) return;
    ({ boxes } = given);
    const hasCorners = boxes[0].box.length === 8;
    stage.classList.toggle("escherly-free", boxes[0].free);
    stage.classList.toggle("escherly-wide", hasCorners);
    outline(around, boxes[0].around, boxes[0]);
    while (elements.length < boxes.length) elements.push(addBox(elements.length));
    if (!link.awaits(undefined)) {
      const corners = hasCorners ? boxes[0].box : null;
      elements.forEach((box, n) => outline(box, !corners && boxes[n]?.box, boxes[n]));
      showCorners(corners);
    }
    link.fill(image, given.key, hasCorners ? CORNERS_SIZE : BACKDROP_SIZE);
  };
}
