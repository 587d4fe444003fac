// The three pages beside the picture. Each builds itself, and gives the functions that show it.
import { add } from "../engine/write/player/elements.js";
import { addDragger } from "./dragger.js";
import { button, fillMenu, follow, showCards } from "./parts.js";
import { showRows } from "./rows.js";

const pairs = (values, label = String) => values.map((value) => [value, label(value)]);

export function adjustPage(page, link) {
  const presetRow = add(page, "label", "row");
  add(presetRow, "span", "label", { textContent: "preset" });
  const preset = add(add(presetRow, "div", "inputs"), "select", "preset");
  preset.onchange = () => preset.value && link.send({ do: "preset", name: preset.value });
  const showHandle = addDragger(page, link);
  const rows = add(page, "div", "rows");
  const fold = add(page, "details", "fold");
  add(fold, "summary", "summary", { textContent: "Traits" });
  const traits = add(fold, "dl", "traits");
  return {
    adjust(state) {
      presetRow.hidden = !state.presets.length;
      fillMenu(preset, [["", "choose…"], ...pairs(state.presets)], state.preset ?? "");
      showHandle(state.handle);
      showRows(rows, state.rows, state, link);
      fold.hidden = !state.traits.length;
      traits.replaceChildren();
      for (const [name, value] of state.traits) {
        add(traits, "dt", "trait", { textContent: name.replaceAll("_", " ") });
        add(traits, "dd", "trait-value", { textContent: value });
      }
    },
  };
}

export function varyPage(page, link) {
  const line = add(page, "div", "line");
  add(line, "span", "faint", { textContent: "near" });
  const amount = add(line, "input", "range", { type: "range", min: 0.05, max: 1, step: 0.05 });
  add(line, "span", "faint", { textContent: "far" });
  const draw = () => {
    const locked = [...locks.querySelectorAll("[aria-pressed=true]")].map((lock) => lock.key);
    link.send({ do: "vary", amount: amount.valueAsNumber, locked });
  };
  Object.assign(amount, { ariaLabel: "How far the variations stray", onchange: draw });
  button(line, "more", "More like this", draw);
  const grid = add(page, "div", "grid");
  const note = add(page, "p", "note");
  add(page, "h4", "heading", { textContent: "Lock what you like" });
  const locks = add(page, "div", "locks");
  page.onopen = () => grid.children.length || note.textContent || draw();
  return {
    vary(state) {
      if (!amount.matches(":active")) amount.value = state.amount;
      note.textContent = state.note;
      const isOfAnother = grid.of !== (grid.of = state.of) && !state.note && !state.cards.length;
      if (isOfAnother && !page.hidden) draw();
      showCards(grid, state.cards, link);
      follow(locks, state.names, (name) => name, (name) => {
        const lock = button(locks, "lock", name.replaceAll("_", " "), () => {
          lock.ariaPressed = `${lock.ariaPressed !== "true"}`;
          draw();
        });
        lock.ariaPressed = `${state.locked.includes(name)}`;
        return Object.assign(lock, { show() {} });
      });
    },
  };
}

/** `atRest` sends an action once the player has stopped on what shows. */
export function savePage(page, link, atRest) {
  const section = (textContent) => add(page, "h4", "heading", { textContent });
  const typing = (input) => input.matches(":focus");
  const line = add(page, "div", "line");
  const name = add(line, "input", "file-name", { ariaLabel: "File name", spellcheck: false });
  const format = add(line, "select", "format", { ariaLabel: "Format" });
  const size = add(line, "select", "size", { ariaLabel: "Size" });
  const chosenSize = () => +size.value || size.value || null; // pixels, a length, or the page's
  const choose = () =>
    link.send({ do: "format", name: name.value, format: format.value, size: chosenSize() });
  name.onchange = format.onchange = size.onchange = choose;
  name.onkeydown = ({ key }) => key === "Enter" && (choose(), atRest({ do: "save" }));
  // The second click of a double click must not land on Cancel, so that has a place of its own.
  const save = button(line, "save", "Save", () => atRest({ do: "save" }));
  const running = add(page, "div", "line");
  const bar = add(running, "progress", "progress", { ariaLabel: "Saving" });
  button(running, "cancel", "Cancel", () => link.send({ do: "cancel" }));
  const saved = add(page, "p", "saved", { role: "status" });

  const copy = button(section("As Python"), "copy", "Copy", () => {
    getSelection().selectAllChildren(code);
    // The newer clipboard is refused on a server that is reached without https.
    copy.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
  });
  const code = add(page, "pre", "code");

  const clear = button(section("Picks"), "clear", "", () => link.send({ do: "clear" }));
  const shelf = add(page, "div", "shelf");
  const note = add(page, "p", "note", { role: "status" });
  return {
    saving(state) {
      if (!typing(name)) name.value = state.name;
      name.placeholder = state.stem;
      fillMenu(format, pairs(state.formats), state.format);
      const sizes = state.sizes.map((n) => (n ? [n, +n ? `${n} px` : n] : ["", "its own size"]));
      fillMenu(size, sizes, state.size ?? "");
      size.hidden = !sizes.length;
      running.hidden = state.progress === null;
      save.ariaDisabled = `${!running.hidden}`;
      if (state.progress) bar.value = state.progress;
      else bar.removeAttribute("value");
      saved.textContent = state.note;
      saved.classList.toggle("escherly-fault", state.failed);
    },
    keep(state) {
      if (code.textContent !== state.code) {
        [code.textContent, copy.textContent] = [state.code, "Copy"];
      }
      showCards(shelf, state.cards, link);
      [clear.textContent, clear.hidden] = [state.clear, !state.clear];
      note.textContent = state.fault || state.note;
      note.classList.toggle("escherly-fault", Boolean(state.fault));
    },
  };
}
