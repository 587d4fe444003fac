// The rows that form.py describes. Sliders, pads and pickers all write into the row's text.
import { add } from "../engine/write/player/elements.js";
import { addPad } from "./pad.js";
import { button, fillMenu, follow } from "./parts.js";

const UPLOAD_PART = 2 ** 21; // bytes; Jupyter drops the connection on a message over 10 MB
const OWN = "your own";

/** Each adds a kind of input before the text, and gives a function that shows a row in it. */
const INPUTS = {
  slider: ({ cell, row, slid }) => addSliders(cell, row, 1, slid),
  sliders: ({ cell, row, slid }) => addSliders(cell, row, 2, slid),
  place: ({ cell, row, slid }) => addPad(cell, row, slid),
  arrow: ({ cell, row, slid }) => addPad(cell, row, slid),
  compass: ({ cell, row, slid }) => addPad(cell, row, slid),
  color({ cell, row, slid }) {
    const picker = add(cell, "input", "picker", { type: "color", ariaLabel: `Pick ${row.label}` });
    picker.oninput = () => slid([picker.value]);
    return ({ text }) => {
      picker.value = /^#\w{6}$/.test(text) ? text : "#808080";
      picker.classList.toggle("escherly-unset", picker.value !== text);
    };
  },
  switch({ cell, row, edit }) {
    const box = add(cell, "input", "switch", { type: "checkbox", ariaLabel: row.label });
    box.onchange = () => edit(box.checked ? "True" : "False");
    return ({ text }) => (box.checked = text === "True");
  },
  menu({ cell, row, edit }) {
    const menu = add(cell, "select", "choice", { ariaLabel: row.label });
    menu.onchange = () => menu.value === OWN || edit(menu.value);
    return ({ options, text, hint }) => {
      const own = hint === OWN || !options.some(([value]) => value === text);
      fillMenu(
        menu,
        own ? [...options, [OWN, text[0] === "#" ? OWN : text || OWN]] : options,
        own ? OWN : text,
      );
    };
  },
  palette(parts) {
    const showMenu = INPUTS.menu(parts);
    const swatches = add(parts.cell, "div", "swatches");
    function recolor() {
      const [ground, sky, ...stops] = [-2, -1, ...Array(swatches.children.length - 2).keys()]
        .map((index) => [...swatches.children].at(index).value);
      parts.edit({ name: "custom", stops, ground, sky }, true);
    }
    return (row) => {
      const { stops, ground, sky } = row.palette;
      const names = [...stops.map((_, index) => `Colour ${index + 1}`), "Ground", "Sky"];
      showMenu(row);
      follow(swatches, [...stops, ground, sky], (_, index) => index, () => {
        const picker = add(swatches, "input", "swatch", { type: "color", oninput: recolor });
        picker.show = (value, index) =>
          Object.assign(picker, { value, title: names[index], ariaLabel: names[index] });
        return picker;
      });
    };
  },
};

function addSliders(cell, { label }, count, slid) {
  let numbers;
  const sliders = Array.from({ length: count }, (_, index) => {
    const slider = add(cell, "input", "range", { type: "range", ariaLabel: `Slide ${label}` });
    slider.oninput = () => {
      numbers[index] = slider.valueAsNumber; // the other number keeps its exact value
      slid(numbers);
    };
    return slider;
  });
  return ({ slide: [low, high, step], numbers: given }) => {
    const middle = +(low + step * Math.round((high - low) / step / 2)).toFixed(9);
    numbers = sliders.map((_, index) => given[index] ?? middle);
    sliders.forEach((slider, index) => {
      const value = numbers[index];
      const min = +(low - step * Math.max(0, Math.ceil((low - value) / step))).toFixed(9);
      Object.assign(slider, { min, max: Math.max(high, value), step, value });
      slider.style.opacity = index < given.length ? "" : 0.4; // its place then means nothing
    });
  };
}

function addUpload(cell, { path, accept }, link) {
  const chooser = add(cell, "input", "chooser", { type: "file", hidden: true, accept });
  button(cell, "upload", "Upload", () => chooser.click());
  chooser.onchange = async () => {
    const [file] = chooser.files;
    for (let start = 0; file && start <= file.size; start += UPLOAD_PART) {
      const part = await file.slice(start, start + UPLOAD_PART).arrayBuffer();
      const [first, last] = [start === 0, start + UPLOAD_PART > file.size];
      link.send({ do: "upload", path, name: file.name, first, last }, [part]);
    }
    chooser.value = "";
  };
}

function makeRow(parent, row, link) {
  const { path, kind, label, lines } = row;
  const element = add(parent, "div", "row");
  Object.assign(element.dataset, { path, kind: lines > 1 ? "lines" : kind });
  add(element, "span", "label", { textContent: label });
  const cell = add(element, "div", "inputs");
  let gesture, pressed, timer, lastKey;

  function edit(value, sliding) {
    clearTimeout(timer);
    link.send({ do: "edit", path, value, gesture: sliding ? gesture ??= link.gesture() : null });
  }
  const slid = (values) => edit(text.value = values.join(", "), true);
  const showInput = INPUTS[kind]?.({ cell, row, edit, slid });
  const text = add(cell, lines > 1 ? "textarea" : "input", "text", { ariaLabel: label });
  Object.assign(text, {
    rows: lines,
    spellcheck: false,
    hidden: ["menu", "switch"].includes(kind),
  });
  if (row.unit) add(cell, "span", "unit", { textContent: row.unit });
  if (kind === "file") addUpload(cell, row, link);
  for (const [name, by] of kind === "seed" ? [["previous", -1], ["next", 1], ["shuffle", 0]] : []) {
    const title = ["Previous seed", "A random seed", "Next seed"][by + 1];
    button(cell, name, title, () => link.send({ do: "seed", path, by }));
  }
  const resetTitle = kind === "file" ? `Remove ${label}` : `Reset ${label}`;
  const reset = button(element, "reset", resetTitle, () => link.send({ do: "reset", path }));
  const help = add(element, "p", "help");
  const foot = add(element, "div", "foot", { hidden: true });
  const fault = add(foot, "span", "fault", { role: "alert" });
  button(foot, "apply", lines > 1 ? "Apply (Shift+Enter)" : "Apply", () => edit(text.value));
  button(foot, "revert", "Revert", revert);
  foot.onpointerdown = (event) => event.target.matches("button") && event.preventDefault();

  function revert() {
    clearTimeout(timer);
    link.send({ do: "draft", path, text: null });
  }
  // Text that is being `typed` is never replaced.
  text.oninput = () => {
    foot.hidden &&= lines === 1;
    clearTimeout(timer);
    timer = setTimeout(() => link.send({ do: "draft", path, text: text.value }), 700);
    text.typed = true;
  };
  text.onblur = () => text.typed && (text.typed = false, edit(text.value));
  text.onkeydown = (event) => {
    const applies = event.key === "Enter" &&
      (lines === 1 || event.shiftKey || event.ctrlKey || event.metaKey);
    if (!applies && event.key !== "Escape") return;
    event.preventDefault();
    text.typed = false;
    applies ? edit(text.value) : revert();
  };
  foot.addEventListener("click", () => (text.typed = false));

  // A drag is one gesture, and so is a run of key presses.
  cell.onpointerdown = ({ target }) => {
    [gesture, pressed] = [null, target.matches(".escherly-range, .escherly-pad, .escherly-knob")];
  };
  cell.onpointerup = cell.onpointercancel = () => {
    pressed = false;
    link.onidle();
  };
  cell.onkeydown = ({ timeStamp }) => {
    if (!(timeStamp - lastKey < 1000)) gesture = null;
    lastKey = timeStamp;
  };

  element.show = (row) => {
    const { draft } = row;
    reset.disabled = !row.resets;
    help.textContent = row.idle || row.help;
    element.classList.toggle("escherly-idle", Boolean(row.idle));
    if (link.awaits(path) || pressed) return;
    showInput?.(row);
    text.placeholder = kind === "palette" ? "or: navy gold" : row.hint;
    const named = kind === "palette" && row.options.some(([value]) => value === row.text);
    if (!text.typed) text.value = draft?.text ?? (named ? "" : row.text);
    const fresh = draft?.error && draft.error !== fault.textContent;
    // Indented lines quote what was typed and point into it, so they must not wrap.
    const [cause, ...quotation] = (draft?.error ?? "").split(/(?<=\n)(?= )/);
    fault.textContent = cause;
    if (quotation.length) add(fault, "pre", "quotation", { textContent: quotation.join("") });
    text.ariaInvalid = `${Boolean(draft?.error)}`;
    foot.hidden = !(draft?.error || (text.typed ? lines > 1 : draft));
    if (fresh) bringIntoView(foot);
  };
  return element;
}

/** Within the form alone. `scrollIntoView` would move the notebook too. */
function bringIntoView(element) {
  const page = element.closest(".escherly-tab-page");
  const below = element.getBoundingClientRect().bottom - page.getBoundingClientRect().bottom;
  if (below > 0 && below < page.clientHeight) page.scrollTop += below + 4;
}

function makeFold(parent, { path }, link) {
  const element = add(parent, "details", "fold");
  element.dataset.path = path;
  const summary = add(element, "summary", "summary");
  const body = add(element, "div", "rows");
  summary.onclick = () => link.send({ do: "fold", path, open: !element.open });
  element.show = ({ rows = [], state, fold }) => {
    summary.textContent = fold;
    if (!link.awaits(path)) element.open = state.opened.includes(path);
    showRows(body, rows, state, link);
    summary.classList.toggle("escherly-marked", Boolean(body.querySelector("[aria-invalid=true]")));
  };
  return element;
}

export function showRows(parent, rows, state, link) {
  follow(
    parent,
    rows.map((row) => ({ ...row, state, draft: state.drafts[row.path] })),
    ({ path, kind }) => `${path} ${kind}`,
    (row) => (row.fold ? makeFold : makeRow)(parent, row, link),
  );
}
