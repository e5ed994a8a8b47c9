// Showing the view that the address names.

import { address, currentAddress, link, option } from "./address.js";
import { MissingData, run, visit } from "./data.js";
import { fill, h } from "./dom.js";
import { settleChanges } from "./edits/browser.js";
import { dismissConfirmation, hasUnsavedEdits, messages, showServerNews } from "./edits/controls.js";
import { followServer, isServed } from "./edits/server.js";
import { editRows, editsChanged } from "./edits/wanted.js";
import { refill } from "./focus.js";
import { applyTheme, searchForm, searchInput, themeSwitch } from "./header.js";
import { loadKeys } from "./links.js";
import { keepPlace, returnToPlace } from "./place.js";
import { acronymView } from "./views/acronym.js";
import { acronymsView } from "./views/acronyms.js";
import { changesView } from "./views/changes.js";
import { COHORT_VIEWS } from "./views/cohorts.js";
import { compareView } from "./views/compare.js";
import { conceptView } from "./views/concept.js";
import { documentView } from "./views/document.js";
import { documentsView } from "./views/documents.js";
import { editsView } from "./views/edits.js";
import { groupView } from "./views/group.js";
import { groupsView } from "./views/groups.js";
import { overviewView } from "./views/overview.js";
import { searchView } from "./views/search.js";
import { synonymsView } from "./views/synonyms.js";
import { termView } from "./views/term.js";
import { termsView } from "./views/terms.js";
import { topicView } from "./views/topic.js";
import { topicsView } from "./views/topics.js";
import { heading, tag } from "./widgets.js";

// A tab opens the first of its views. One that is `hidden` has its views, but no place in the header.
function tabs() {
  const groupViews = { group: (value) => groupView("group", value), period: (value) => groupView("period", value) };
  const waiting = editRows().filter((row) => row.state !== "in effect").length;
  return [
    { title: "Overview", views: { "": overviewView } },
    run.newDocuments && { title: "New", views: { changes: changesView } },
    { title: "Terms", views: { terms: termsView, term: termView, concept: conceptView, synonyms: synonymsView } },
    { title: "Abbreviations", views: { acronyms: acronymsView, acronym: acronymView } },
    run.topics.length > 0 && { title: "Topics", views: { topics: topicsView, topic: topicView } },
    run.groups.length > 0 && { title: "Groups", views: { groups: groupsView, ...groupViews, compare: compareView } },
    run.withText && { title: "Documents", views: { documents: documentsView, document: documentView } },
    run.withText && { title: "Cohorts", views: COHORT_VIEWS },
    { title: "Edits", views: { edits: editsView }, count: waiting },
    { views: { search: searchView }, hidden: true },
  ].filter(Boolean);
}

const main = document.querySelector("main");
const navigation = h("nav", { "aria-label": "Views" });
let hasMoved = false; // since a view was last shown

const missingFolder = () => [
  heading("This report's data folder is missing"),
  h("p", {}, "It is too large for one file. The folder ", h("code", {}, run.folder), " must stand beside this page."),
  h("p", {}, "If you have run termloom again, reload the page. Otherwise copy or unzip the whole report folder."),
];

async function viewAt({ view, id }, tab) {
  try {
    if (view) await loadKeys();
    const content = await tab?.views[view](id ?? "");
    return content || heading("This report has no such page", link(address(""), "Go to the overview"));
  } catch (error) {
    if (error instanceof MissingData) return missingFolder();
    throw error;
  }
}

function showTabs(all, current) {
  const tabLink = (tab) => {
    const attributes = { href: address(Object.keys(tab.views)[0]), "aria-current": tab === current && "page" };
    return h("a", attributes, tab.title, tab.count > 0 && tag(tab.count));
  };
  refill(navigation, all.filter((tab) => !tab.hidden).map(tabLink));
}

function arrive(content) {
  fill(main, content);
  const isSearching = currentAddress().view === "search";
  if (!isSearching || document.activeElement !== searchInput) {
    searchInput.value = isSearching ? option("q") : "";
    (main.querySelector("[data-first]") ?? main.querySelector("h1")).focus({ preventScroll: true });
  }
  returnToPlace(main);
  if (!history.state?.scrolled) main.querySelector(".target")?.scrollIntoView({ block: "center" });
}

async function showView() {
  const [request, place, all] = [++visit.number, currentAddress(), tabs()];
  const tab = all.find(({ views }) => Object.hasOwn(views, place.view));
  main.setAttribute("aria-busy", true);
  const content = await viewAt(place, tab);
  if (request !== visit.number) return;
  showTabs(all, tab);
  if (hasMoved) arrive(content);
  else {
    const scrolled = window.scrollY;
    refill(main, content);
    window.scrollTo(0, scrolled);
  }
  hasMoved = false;
  main.setAttribute("aria-busy", false);
  document.title = `${main.querySelector("h1").textContent} · termloom`;
}

function move() {
  hasMoved = true;
  dismissConfirmation();
  return showView();
}

applyTheme();
fill(
  document.querySelector("header"),
  h("span", { class: "brand" }, "termloom"),
  navigation,
  isServed && location.pathname !== "/" && h("a", { href: `/${location.search}` }, "All runs"),
  searchForm(showView),
  themeSwitch(),
);
main.after(messages);
history.scrollRestoration = "manual";
keepPlace(main, () => hasMoved);
window.addEventListener("hashchange", move);
window.addEventListener("edited", showView);
window.addEventListener("storage", () => {
  applyTheme();
  editsChanged();
});
window.addEventListener("beforeunload", (event) => hasUnsavedEdits() && event.preventDefault());
if (isServed) followServer(editsChanged, showServerNews);
else settleChanges();
move()
  .then(loadKeys) // every report has this chunk, so a missing folder shows at once
  .catch((error) => {
    if (!(error instanceof MissingData)) throw error;
    fill(main, missingFolder());
  });
