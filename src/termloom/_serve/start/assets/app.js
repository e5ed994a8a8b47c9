// Showing the screen that the address names.

import { columnsView } from "./columns.js";
import { restoreFolder } from "./draft.js";
import { homeView } from "./home.js";
import { folderView, notesView } from "./picker.js";
import { ask, Refusal, refusals, warning } from "./server.js";
import { applyTheme, button, controls, fill, h, heading, themeSwitch } from "./shared.js";

const main = document.querySelector("main");
const homeLink = (text) => h("a", { href: "#/" }, text);
let visit = 0;

async function quitView() {
  const job = await ask("/job");
  const { element: refusal, attempt } = refusals();
  const quit = async () => {
    await ask("/quit", {});
    arrive(heading("termloom has stopped", "Your runs are saved. You can close this tab."));
  };
  return [
    heading("Quit termloom?", "Your runs and their edits are saved. Any open report stops taking edits."),
    job?.status === "running" && warning(`${job.name} is still being made, and will be cancelled.`),
    refusal,
    controls(
      button("Quit", () => attempt(quit), { class: "primary" }),
      homeLink("Back"),
    ),
  ];
}

const VIEWS = new Map(Object.entries({ notes: notesView, columns: columnsView, folder: folderView, quit: quitView }));

function arrive(content, notice) {
  fill(main, notice && warning(notice), content);
  main.setAttribute("aria-busy", false);
  const title = main.querySelector("h1");
  document.title = `${title.textContent} · termloom`;
  title.focus({ preventScroll: true });
  window.scrollTo(0, 0);
}

async function show(notice) {
  const [mine, [, view, argument]] = [++visit, location.hash.split("/")];
  main.setAttribute("aria-busy", true);
  const waiting = view === "columns" ? "Reading the first notes" : "One moment";
  fill(main, h("p", { class: "waiting", role: "status" }, h("progress", { "aria-label": waiting }), waiting));
  let content;
  try {
    content = (await VIEWS.get(view)?.(argument)) ?? (await homeView(() => show()));
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    content = [heading("That did not work"), warning(error.message), homeLink("Back to the start")];
  }
  if (mine === visit) arrive(content, notice);
}

applyTheme();
fill(
  document.querySelector("header"),
  h("span", { class: "brand" }, "termloom"),
  h("nav", { "aria-label": "termloom" }, homeLink("Runs"), h("a", { href: "#/quit" }, "Quit")),
  themeSwitch(),
);
window.addEventListener("storage", applyTheme);
window.addEventListener("hashchange", () => show());
window.addEventListener("pageshow", (event) => event.persisted && show()); // on the way back from a report
show(await restoreFolder());
