// The SVG canvas that each editor draws on.
import { tellPython } from "./kernel.js";

export function shape(parent, tag, attributes) {
  const child = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) child.setAttribute(name, value);
  return child;
}

/** Ctrl-Z and Ctrl-Shift-Z on it go to Python. */
export function canvas(parent, model, name, style) {
  const svg = shape(parent, "svg", { class: name, tabindex: 0, fill: "none" });
  svg.style.cssText = `display:block;width:100%;touch-action:none;outline:0;${style};` +
    "stroke-linecap:round;stroke-linejoin:round;user-select:none";
  svg.dataset.lmSuppressShortcuts = "true"; // or JupyterLab would undo something of its own
  svg.onkeydown = (event) => {
    if (event.key.toLowerCase() !== "z" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    tellPython(model, { travel: event.shiftKey ? 1 : -1 });
  };
  return svg;
}
