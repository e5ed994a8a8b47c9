// Concepts in a table and in a tree.

import { option, setOption } from "../address.js";
import { countOf } from "../concept-tree.js";
import { allConcepts, wordingsById } from "../concepts.js";
import { run } from "../data.js";
import { fill, h } from "../dom.js";
import { counted, whole } from "../format.js";
import { conceptLink } from "../links.js";
import { capped, listing, numberColumn, textColumn } from "../lists.js";
import { conceptSearch } from "../search/catalogue.js";
import { button, note, tag } from "../widgets.js";

const WORDINGS_SHOWN = 4;

// What concepts are counted by, and how many of those the run has.
export const countedUnit = () => (run.totals.patients ? "patient" : "document");
export const shareOf = (concept) => countOf(concept) / (run.totals.patients || run.totals.documents);

export function countColumns() {
  const byPatients = countedUnit() === "patient";
  return [
    byPatients && numberColumn("Patients with it", "present_patients"),
    numberColumn("Documents with it", "present_documents", whole, byPatients ? "optional" : ""),
  ].filter(Boolean);
}

export async function conceptColumns() {
  const wordings = await wordingsById();
  const writtenAs = (row) => {
    const names = (wordings.get(row.id) ?? []).flatMap((term) => [term.term, term.acronyms]);
    return names.filter(Boolean).slice(0, WORDINGS_SHOWN);
  };
  return [
    { ...textColumn("Concept", "name"), cell: conceptLink },
    { title: "Written as", kind: "muted small", value: (row) => writtenAs(row).join(", ") },
    textColumn("Kind", "kind", "muted optional"),
    { ...textColumn("Source id", "source_id"), savedOnly: true },
    ...countColumns(),
  ];
}

// A branch is drawn when it is opened. The address keeps the open ones, so that Back returns to them.
function conceptBranches(concepts, tree) {
  const opened = () => option("open").split(" ").filter(Boolean);
  const branch = (concept) => {
    const [label, below] = [[conceptLink(concept), tag(whole(countOf(concept)))], tree.narrower(concept)];
    if (!below.length) return h("li", { class: "leaf" }, label);
    const holder = h("div");
    const show = (open) => {
      opener.setAttribute("aria-expanded", open);
      fill(holder, open && conceptBranches(below, tree));
    };
    const toggle = () => {
      const open = !holder.hasChildNodes();
      const others = opened().filter((key) => key !== concept.concept);
      setOption("open", [...others, ...(open ? [concept.concept] : [])].join(" "));
      show(open);
    };
    const opener = button("", toggle, { class: "opener", "aria-label": `Kinds of ${concept.name}` });
    show(opened().includes(concept.concept));
    return h("li", {}, opener, label, holder);
  };
  return h("ul", { class: "tree concepts" }, concepts.map(branch));
}

export function conceptTree(name, concepts, tree, step) {
  const about = note(`Each has its number of ${countedUnit()}s, with all below it. One may be under several.`);
  return [about, capped(name, concepts, step, (some) => conceptBranches(some, tree))];
}

// Gives a function that draws the concepts of a kind that match a query.
export async function conceptsShown() {
  const [tree, search, columns] = await Promise.all([allConcepts(), conceptSearch(), conceptColumns()]);
  return (query, kind, asTree) => {
    const found = search.find(query).filter((row) => !kind || (row.kind ?? "none") === kind);
    if (!found.length) return note("No concept matches.");
    if (asTree) return conceptTree("branches", tree.uppermost(found), tree, 30);
    const listed = query.trim() ? found : found.filter((row) => row.specific);
    const broad = found.length - listed.length;
    return [
      listing("concepts", columns, listed),
      broad > 0 && note(`The tree and the filter also have ${counted(broad, "broad concept")}, such as classes.`),
    ];
  };
}
