import { address, link, option } from "../address.js";
import { allConcepts } from "../concepts.js";
import { run, termById } from "../data.js";
import { h } from "../dom.js";
import { edit, editButton, editList } from "../edits/controls.js";
import { isRejected, isSameName } from "../edits/corrections.js";
import { removal } from "../edits/entries.js";
import { wantedEdits } from "../edits/wanted.js";
import { refill } from "../focus.js";
import { counted, decimals, percent, whole } from "../format.js";
import { conceptLink, termLink } from "../links.js";
import { actionColumn, listing, numberColumn, TERM_COLUMN, textColumn } from "../lists.js";
import { termSearch } from "../search/catalogue.js";
import { choice, controls, filterBox, heading, note, tag } from "../widgets.js";
import { conceptsShown } from "./concept-lists.js";
import { matchingEdits } from "./edits.js";

export const KINDS = ["problem", "drug", "procedure", "test", "anatomy", "device"];

// Each has its text, the column that it needs, and its test.
const TERM_FILTERS = new Map([
  ["", ["All terms", "term", () => true]],
  ["acronym", ["With an abbreviation", "acronyms", (row) => row.acronyms]],
  ["present", ["Mostly present", "present_frequency", (row) => 2 * row.present_frequency > row.frequency]],
  ["negated", ["Mostly negated", "negated_frequency", (row) => 2 * row.negated_frequency > row.frequency]],
  ["uncertain", ["Sometimes uncertain", "uncertain_frequency", (row) => row.uncertain_frequency > 0]],
  ["listed", ["In the lexicon", "in_lexicon", (row) => row.in_lexicon]],
  ["unlisted", ["Not in the lexicon", "in_lexicon", (row) => row.in_lexicon === false]],
]);

// A server soon takes a rejected term out. Its row stays for this visit, or the next would slide under the pointer.
const justRejected = new Map();
window.addEventListener("hashchange", () => justRejected.clear());

export const rejectionOf = (term) => [term.written, ...(term.merged ?? [])].map((value) => ({ kind: "reject", value }));

function withJustRejected(rows) {
  const shown = rows.slice();
  for (const { row, place } of [...justRejected.values()].sort((a, b) => a.place - b.place)) {
    if (!rows.some((other) => other.term === row.term)) shown.splice(place, 0, { ...row, term_id: null });
  }
  return shown;
}

function rejectButton(row) {
  const rejected = isRejected(row.term, wantedEdits());
  const toggle = async () => {
    const place = control.closest("tr").sectionRowIndex;
    const entries = justRejected.get(row.term)?.entries ?? rejectionOf(await termById(row.term_id));
    justRejected.set(row.term, { row, place, entries });
    edit(...(rejected ? entries.map(removal) : entries));
  };
  const label = rejected ? "Restore" : "Reject";
  const attributes = {
    class: `quiet ${label.toLowerCase()}`,
    "aria-label": `${label} ${row.term}`,
    "data-focus": row.term,
  };
  const control = editButton(label, toggle, attributes);
  return control;
}

function termColumns(has, concepts) {
  const conceptOf = (row) => concepts.byId(row.concept);
  const meaning = (row) => {
    const concept = conceptOf(row);
    return (
      concept && !isSameName(concept.name, row.term) && h("span", { class: "meaning" }, "→ ", conceptLink(concept))
    );
  };
  const share = (field) => (row) => (row.frequency ? row[field] / row.frequency : null);
  return [
    {
      ...TERM_COLUMN,
      cell: (row) => [h("span", {}, termLink(row)), row.acronyms && tag(row.acronyms), meaning(row)],
    },
    { ...textColumn("Abbreviations", "acronyms"), savedOnly: true },
    has("concept") && { title: "Concept", value: (row) => conceptOf(row)?.name, savedOnly: true },
    has("kind") && textColumn("Kind", "kind", "muted optional"),
    numberColumn("Score", "score", decimals(1), "optional"),
    numberColumn("C-value", "c_value", decimals(1), "optional"),
    numberColumn("Mentions", "frequency"),
    numberColumn("Documents", "document_frequency", whole, "optional"),
    has("present_patient_frequency") &&
      numberColumn("Patients with it", "present_patient_frequency", whole, "optional"),
    has("patient_frequency") && { ...numberColumn("Patients with any mention", "patient_frequency"), savedOnly: true },
    has("present_frequency") && numberColumn("Present", share("present_frequency"), percent, "optional"),
    has("negated_frequency") && numberColumn("Negated", share("negated_frequency"), percent, "optional"),
    actionColumn(rejectButton),
  ];
}

const SHAPES = [
  ["", "terms"],
  ["concepts", "concepts"],
  ["tree", "a tree of concepts"],
];

// The other shape has a heading and controls of its own, so the whole view is drawn again.
const shapeChoice = () =>
  run.concepts > 0 && choice("List", "as", SHAPES, () => window.dispatchEvent(new Event("edited")));

function kindChoice(update) {
  return choice("Kind", "kind", [["", "Any"], ...[...KINDS, "none"].map((kind) => [kind, kind])], update);
}

async function conceptsList() {
  const [list, draw] = [h("div"), await conceptsShown()];
  const update = () => refill(list, draw(option("q"), option("kind"), option("as") === "tree"));
  update();
  return [
    heading("Concepts", "What the notes mean, commonest first. A concept takes in all its wordings and kinds."),
    controls(filterBox("Filter concepts", update), shapeChoice(), kindChoice(update)),
    list,
  ];
}

export async function termsView() {
  if (run.concepts && option("as")) return conceptsList();
  const [search, concepts] = await Promise.all([termSearch(), allConcepts()]);
  const has = (column) => column in (search.rows[0] ?? {});
  const list = h("div");
  const show = () => {
    const [, , wanted] = TERM_FILTERS.get(option("show")) ?? TERM_FILTERS.get("");
    const kind = option("kind");
    const found = search.find(option("q")).filter((row) => wanted(row) && (!kind || (row.kind ?? "none") === kind));
    const isGone = ({ entry, state }) => entry.kind === "reject" && state !== "waiting";
    const rejected = matchingEdits(option("q")).filter(isGone);
    refill(
      list,
      listing("terms", termColumns(has, concepts), found, { empty: "No term matches.", adjust: withJustRejected }),
      rejected.length > 0 && h("div", { class: "notice" }, note("Rejected, and so not listed:"), editList(rejected)),
    );
  };
  const update = () => {
    justRejected.clear();
    show();
  };
  const filters = [...TERM_FILTERS].filter(([, [, column]]) => has(column)).map(([value, [text]]) => [value, text]);
  show();
  return [
    heading(
      "Terms",
      `${counted(run.terms, "term")}, best first. A term stands for all its spellings and abbreviations. `,
      run.concepts > 0 && "An arrow leads to its concept, where that has another name. ",
      run.synonyms > 0 && link(address("synonyms"), `Review ${counted(run.synonyms, "suggested synonym")}`),
    ),
    controls(
      filterBox("Filter terms", update),
      shapeChoice(),
      has("kind") && kindChoice(update),
      filters.length > 0 && choice("Show", "show", filters, update),
    ),
    list,
  ];
}
