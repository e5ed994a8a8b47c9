// What the box in the header finds: concepts, terms, abbreviations, topics, the reader's edits, and the notes' own text.

import { address, link, option } from "../address.js";
import { allDocuments, lazily, MissingData, run } from "../data.js";
import { fill, h, pause } from "../dom.js";
import { editList } from "../edits/controls.js";
import { percent } from "../format.js";
import { groupAddress, senseAddress } from "../links.js";
import { listing, numberColumn, TERM_COLUMN, textColumn, topicColumn } from "../lists.js";
import { conceptSearch, nameSearch, senseSearch, termSearch } from "../search/catalogue.js";
import { textSource } from "../search/text.js";
import { heading, note, section, sideBySide } from "../widgets.js";
import { conceptColumns } from "./concept-lists.js";
import { concordance } from "./concordance.js";
import { documentColumns } from "./documents.js";
import { matchingEdits } from "./edits.js";
import { topicSearch } from "./topics.js";

const FEW = { step: 5 };
const groupSearch = lazily(async () => nameSearch(run.groups, (group) => group.value));

function foundSection(title, columns, { exact, similar = [] }, about = null) {
  const name = title.toLowerCase();
  const lists = [
    exact.length > 0 && listing(name, columns, exact, FEW),
    similar.length > 0 && [h("h3", {}, `Similar ${name}`), listing(`similar-${name}`, columns, similar, FEW)],
  ];
  return lists.some(Boolean) && section(title, about, lists);
}

async function namesFound(query) {
  const searches = await Promise.all([conceptSearch(), termSearch(), senseSearch(), topicSearch(), groupSearch()]);
  const [concepts, terms, senses, topics, groups] = searches.map((search) => search.findApart(query));
  const edits = matchingEdits(query);
  const id = query.trim().toLowerCase();
  const documents = (await allDocuments()).filter((row) =>
    [row.id, row.patient].some((one) => one?.toLowerCase() === id),
  );
  const acronym = { ...textColumn("Abbreviation", "acronym"), cell: (row) => link(senseAddress(row), row.acronym) };
  const sense = { title: "Sense", value: (row) => row.long_form ?? "unresolved" };
  const group = { ...textColumn("Group", "value"), cell: (row) => link(groupAddress(row), row.value) };
  const mentions = numberColumn("Mentions", "frequency");
  const sections = [
    foundSection("Terms", [TERM_COLUMN, mentions, numberColumn("Documents", "document_frequency")], terms),
    foundSection("Abbreviations", [acronym, sense, numberColumn("Uses", "frequency")], senses),
    foundSection("Topics", [topicColumn(), numberColumn("Share of text", "share", percent)], topics),
    foundSection("Groups", [group, numberColumn("Documents", "documents")], groups),
    foundSection("Documents", documentColumns(documents[0] ?? {}), { exact: documents }),
    edits.length > 0 && section("Your edits", editList(edits)),
  ].filter(Boolean);
  const advice =
    run.withText && note("Open one to read it in every wording. “In the notes”, below, has only your words.");
  const meant = foundSection("Concepts", await conceptColumns(), concepts, advice);
  if (!meant && !sections.length) return note("No term, abbreviation or topic matches.");
  // A concept that only has the words in its name comes after a term that has just that name.
  return terms.best < concepts.best ? [sideBySide(sections), meant] : [meant, sideBySide(sections)];
}

export async function searchView() {
  const query = option("q");
  const listed = `${run.concepts ? "concepts, " : ""}terms, abbreviations`;
  const about = run.withText ? `${listed}, topics and the notes' text` : `${listed} and topics`;
  if (!query.trim()) return heading("Search", `Type in the box above to find ${about}.`);

  const source = run.withText && textSource(query);
  const lines = source && (await concordance("In the notes", "search", source));

  // A long list of terms takes a while to index, and must not hold up the notes.
  const names = h("div", { "aria-busy": true }, note("Searching…"));
  const findNames = async () => {
    await source;
    await pause(0);
    fill(names, await namesFound(query)).setAttribute("aria-busy", false);
  };
  const found = findNames().catch((error) => {
    if (!(error instanceof MissingData)) throw error;
    fill(names, note("Some of this report's data is missing. ", link(address(""), "Go to the overview")));
  });
  await Promise.race([found, pause(150)]);
  return [heading(`Search: ${query}`), names, lines || note("This copy holds no notes to search.")];
}
