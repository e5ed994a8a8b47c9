// Terms that may mean the same. Accepting a pair merges it, and dismissing it ends the suggestion.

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

// The term that ranks higher keeps its name. An edit names the two as they are `written`.
function verdictButtons(pair) {
  const written = [pair.written, pair.other_written];
  const isOfPair = ({ value }) => written.every((phrase) => value.includes(phrase));
  if (wantedEdits("merge").some(isOfPair)) return tag("accepted");
  if (wantedEdits("not_synonyms").some(isOfPair)) return tag("dismissed");
  const accept = async () => {
    const terms = await Promise.all([pair.term_id, pair.other_id].sort((a, b) => a - b).map(termById));
    edit(...mergeChanges(...terms, wantedEdits()));
  };
  const dismiss = () => edit({ kind: "not_synonyms", value: written });
  return [
    editButton("Accept", accept, { "aria-label": `Accept ${pair.term} as ${pair.other}` }),
    editButton("Dismiss", dismiss, { "aria-label": `Dismiss ${pair.term} as ${pair.other}` }),
  ];
}

const SYNONYM_COLUMNS = [
  TERM_COLUMN,
  { ...textColumn("May mean", "other"), cell: (pair) => termLink({ term_id: pair.other_id, term: pair.other }) },
  numberColumn("Similarity", "score", decimals(2), "optional"),
  textColumn("Evidence", "evidence", "muted small optional"),
  actionColumn(verdictButtons),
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
