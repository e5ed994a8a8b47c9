// Terms that may mean the same. Accepting a pair merges it.

import { option } from "../address.js";
import { chunk, lazily, run, termById } from "../data.js";
import { h } from "../dom.js";
import { edit, editButton } from "../edits/controls.js";
import { mergeChanges } from "../edits/corrections.js";
import { wantedEdits } from "../edits/wanted.js";
import { refill } from "../focus.js";
import { decimals } from "../format.js";
import { termLink } from "../links.js";
import { actionColumn, listing, numberColumn, TERM_COLUMN, textColumn } from "../lists.js";
import { nameSearch } from "../search/catalogue.js";
import { controls, filterBox, heading, section, tag } from "../widgets.js";

const synonymSearch = lazily(async () => {
  const pairs = run.synonyms ? await chunk("synonyms") : [];
  return nameSearch(pairs, (pair) => `${pair.term}|${pair.other}`);
});

// The term that ranks higher keeps its name.
function acceptButton(pair) {
  const isMerged = ({ value }) => value.includes(pair.term) && value.includes(pair.other);
  if (wantedEdits("merge").some(isMerged)) return tag("accepted");
  const accept = async () => {
    const terms = await Promise.all([pair.term_id, pair.other_id].sort((a, b) => a - b).map(termById));
    edit(...mergeChanges(...terms, wantedEdits()));
  };
  return editButton("Accept", accept, { "aria-label": `Accept ${pair.term} as ${pair.other}` });
}

const SYNONYM_COLUMNS = [
  TERM_COLUMN,
  { ...textColumn("May mean", "other"), cell: (pair) => termLink({ term_id: pair.other_id, term: pair.other }) },
  numberColumn("Similarity", "score", decimals(2), "optional"),
  textColumn("Evidence", "evidence", "muted small optional"),
  actionColumn(acceptButton),
];

export async function synonymsSection(id) {
  const pairs = (await synonymSearch()).rows.filter((pair) => pair.term_id === id || pair.other_id === id);
  return pairs.length > 0 && section("Possible synonyms", listing("synonyms", SYNONYM_COLUMNS, pairs, { step: 8 }));
}

export async function synonymsView() {
  const [search, list] = [await synonymSearch(), h("div")];
  const update = () => refill(list, listing("synonyms", SYNONYM_COLUMNS, search.find(option("q"))));
  update();
  return [
    heading("Possible synonyms", "These are only suggestions, and some are wrong. Accepting a pair merges its terms."),
    controls(filterBox("Filter synonyms", update)),
    list,
  ];
}
