// What a term's page says of its concept, and the edit that puts it in one or takes it out.

import { countOf } from "../concept-tree.js";
import { run } from "../data.js";
import { fill, h } from "../dom.js";
import { edit, editButton } from "../edits/controls.js";
import { isSameName } from "../edits/corrections.js";
import { wantedEdits } from "../edits/wanted.js";
import { counted } from "../format.js";
import { conceptLink } from "../links.js";
import { conceptSearch } from "../search/catalogue.js";
import { controls, textForm } from "../widgets.js";
import { countedUnit } from "./concept-lists.js";

export function conceptNotice(term, tree) {
  const [own, broader] = [tree.byId(term.concept), tree.byId(term.broader_concept)];
  const concept = own ?? broader;
  if (!concept) return null;
  const count = `. With all its wordings and kinds, that is present in ${counted(countOf(concept), countedUnit())}.`;
  return h(
    "p",
    { class: "notice concept" },
    own ? "A wording of the concept " : "A kind of ",
    conceptLink(concept),
    count,
  );
}

// The page knows only the concepts that these notes have. Any other name is looked up when the edit takes effect.
export function conceptControls(term, tree) {
  const suggestions = h("datalist", { id: "concept-names" });
  const suggest = async ({ target }) => {
    const found = (await conceptSearch()).find(target.value).slice(0, 12);
    // A browser offers only the options that hold what was typed, which may be another name for the concept.
    const labelOf = (row) =>
      row.name.toLowerCase().includes(target.value.toLowerCase()) ? null : `for ${target.value}`;
    const options = found.map((row) => h("option", { value: row.name, label: labelOf(row) }));
    fill(suggestions, options);
  };
  const setConcept = (value) => edit({ kind: "concepts", name: term.written, value });
  const put = (text) => setConcept(tree.rows.find((row) => isSameName(row.name, text))?.name ?? text);
  const wanted = wantedEdits("concepts").find((entry) => entry.name === term.written)?.value;
  const now = wanted ?? tree.byId(term.concept ?? term.broader_concept)?.name;
  const refusal = wanted && run.editWarnings.find((warning) => warning.includes(`concept: ${wanted}.`));
  return [
    controls(
      textForm("Put in concept", "", put, { list: suggestions.id, placeholder: "a concept", oninput: suggest }),
      suggestions,
      now && !refusal && editButton("Take out of its concept", () => setConcept(""), { class: "" }),
    ),
    refusal && h("p", { class: "notice warning" }, refusal),
  ];
}
