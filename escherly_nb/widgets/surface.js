// A picture that reports drags on it, as fractions from its top left.
function render({ model, el }) {
  const image = el.appendChild(document.createElement("img"));
  image.className = "escherly-surface";
  image.style.cssText = "display:block;width:100%;cursor:grab;touch-action:none";
  image.draggable = false;
  let drag = null;

  function place(event) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height];
  }
  function report() {
    model.send({ start: drag.start, end: drag.end, first: drag.sent === undefined });
  }
  function show() {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("value")], { type: "image/png" }));
  }

  image.onpointerdown = (event) => {
    drag = { start: place(event) };
    image.setPointerCapture(event.pointerId);
  };
  image.onpointermove = (event) => {
    if (!drag) return;
    drag.end = place(event);
    if (event.timeStamp - drag.sent < 100) return;
    report();
    drag.sent = event.timeStamp;
  };
  image.onlostpointercapture = () => {
    if (drag.end) report();
    drag = null;
  };
  model.on("change:value", show);
  show();
}

export default { render };
