// A panel's form: tools and history under the picture, and pages of controls beside it.
import { add, keepKeys } from "../engine/write/player/elements.js";
import { Link } from "./link.js";
import { adjustPage, savePage, varyPage } from "./pages.js";
import { button, fillMenu, showCards } from "./parts.js";

function addTools(under, link, atRest) {
  const tools = add(under, "div", "tools");
  const undo = button(tools, "undo", "Undo (Ctrl+Z)", () => link.send({ do: "undo" }));
  const redo = button(tools, "redo", "Redo (Ctrl+Shift+Z)", () => link.send({ do: "redo" }));
  const star = button(tools, "star", "Add to the picks", () => atRest({ do: "star" }));
  const moment = button(tools, "moment", "", () => link.send({ do: "still" }));
  moment.title = "Back to the finished still";
  const resume = button(tools, "resume", "Back to where you left off");
  const staging = add(tools, "label", "staging", { textContent: "stage" });
  const stage = add(staging, "select", "stages");
  stage.onchange = () => atRest({ do: "stage", stage: stage.value });
  const strip = add(under, "div", "strip", { role: "group", ariaLabel: "History" });
  const notice = add(under, "p", "aside", { role: "status" });
  return {
    trail(state) {
      // A disabled button would lose the focus, and with it the keys.
      [undo.ariaDisabled, redo.ariaDisabled] = [`${!state.undo}`, `${!state.redo}`];
      star.ariaPressed = `${state.picked}`;
      notice.textContent = state.notice;
      resume.hidden = !state.earlier.length;
      resume.onclick = () => link.send({ do: "go", key: state.earlier[0].key });
      moment.hidden = state.moment === null;
      moment.textContent = `at ${state.moment?.toFixed(1)} s ×`;
      staging.hidden = state.stages.length < 2;
      fillMenu(stage, state.stages.map((name) => [name, name]), state.stage);
      showCards(strip, state.cards, link, state.place);
      if (strip.place === (strip.place = state.place)) return;
      const { offsetLeft, offsetWidth } = strip.children[state.place];
      const least = offsetLeft + offsetWidth + 4 - strip.clientWidth;
      strip.scrollLeft = Math.min(Math.max(strip.scrollLeft, least), offsetLeft - 4);
    },
  };
}

function addTabs(side, names) {
  const bar = add(side, "div", "tabs", { role: "tablist" });
  const pages = names.map(() => add(side, "div", "tab-page", { role: "tabpanel" }));
  const tabs = names.map((name, index) => button(bar, "tab", name, () => open(index)));
  function open(chosen) {
    tabs.forEach((tab, index) => {
      Object.assign(tab, { role: "tab", ariaSelected: `${index === chosen}` });
      pages[index].hidden = index !== chosen;
    });
    pages[chosen].onopen?.();
  }
  open(0);
  return pages;
}

function render({ model, el }) {
  const link = new Link(model, el);
  el.classList.add("escherly-form", "tex2jax_ignore", "mathjax_ignore");
  keepKeys(el);
  const [under, side] = ["under", "side"].map((name) => add(el, "div", name, { tabIndex: -1 }));
  const message = add(under, "pre", "message", { role: "alert" });
  function atRest(action) {
    const { player } = el.closest(".escherly-panel").querySelector(".escherly-player");
    if (player.playing) player.choose(false);
    link.send(action);
  }
  const [adjust, vary, save] = addTabs(side, ["Adjust", "Vary", "Save"]);
  const shows = {
    message: (text) => (message.textContent = text),
    ...addTools(under, link, atRest),
    ...adjustPage(adjust, link),
    ...varyPage(vary, link),
    ...savePage(save, link, atRest),
  };
  for (const [name, show] of Object.entries(shows)) {
    // The view can be made before Python's first state arrives.
    const follow = () => JSON.stringify(model.get(name)) === "{}" || show(model.get(name));
    model.on(`change:${name}`, follow);
    follow();
  }
  link.onidle = () => shows.adjust(model.get("adjust"));

  function undoByKey(event) {
    const key = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
    const ours = event.target.closest?.(".escherly-panel")?.contains(el);
    const typing = event.target.typed ||
      event.target.matches?.(".escherly-line > input:not([type])");
    if (!ours || typing || (key !== "z" && key !== "y")) return;
    event.preventDefault();
    event.stopPropagation();
    link.send({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
  }
  addEventListener("keydown", undoByKey, true);
  return () => {
    removeEventListener("keydown", undoByKey, true);
    link.close();
  };
}

export default { render };
