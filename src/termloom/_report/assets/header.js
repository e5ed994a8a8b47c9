// The header's search box and theme switch.

import { address, currentAddress, option, setOption } from "./address.js";
import { h } from "./dom.js";
import { store, storedUnder } from "./storage.js";
import { button } from "./widgets.js";

const THEME = "termloom-theme";
const TYPING_PAUSE = 250; // milliseconds

export function applyTheme() {
  for (const [, theme] of storedUnder(THEME)) document.documentElement.dataset.theme = theme;
}

export function themeSwitch() {
  const switchTheme = () => {
    const chosen = document.documentElement.dataset.theme;
    const dark = chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    store(THEME, dark ? "light" : "dark");
    applyTheme();
  };
  return button("◐", switchTheme, { class: "quiet theme", "aria-label": "Switch between light and dark" });
}

export const searchInput = h("input", { type: "search", "aria-label": "Search", placeholder: "Search", dir: "auto" });

// `redraw` shows the view again, when the address has changed without a new step in the history.
export function searchForm(redraw) {
  let timer = null;
  const search = (event) => {
    event?.preventDefault();
    clearTimeout(timer);
    if (currentAddress().view !== "search") {
      if (searchInput.value.trim()) location.hash = address("search", null, { q: searchInput.value });
    } else if (option("q") !== searchInput.value) {
      setOption("q", searchInput.value);
      for (const length of ["lines", "similar-lines"]) setOption(length, null);
      redraw();
    }
  };
  searchInput.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(search, TYPING_PAUSE);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, select")) return;
    event.preventDefault();
    searchInput.focus();
    searchInput.select();
  });
  return h("form", { role: "search", onsubmit: search }, searchInput);
}
