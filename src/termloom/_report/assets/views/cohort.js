// Picking terms into the file that `termloom cohort` reads.

import { address, link } from "../address.js";
import { download, h } from "../dom.js";
import { isOurs, reportPlace } from "../edits/browser.js";
import { announce, editButton } from "../edits/controls.js";
import { cohortFile } from "../edits/toml.js";
import { editsChanged } from "../edits/wanted.js";
import { actionColumn, listing, textColumn } from "../lists.js";
import { store, storedUnder } from "../storage.js";
import { button, controls, heading, menu, note, section, textForm } from "../widgets.js";

const PICKS = "termloom-pick ";
const RESERVED = /^(document_id|patient_id|terms|except|historical|sections|\*|\^.*)$/; // as in conditions.py
const ROLES = [
  ["terms", "counts towards"],
  ["except", "is an exception to"],
];

export function cohortPicks() {
  const picks = storedUnder(PICKS).filter(([, pick]) => isOurs(pick));
  return picks.map(([key, pick]) => ({ key, ...pick })).sort((a, b) => a.time - b.time);
}

export function cohortForm(term) {
  let role = "terms";
  const conditions = [...new Set(cohortPicks().map((pick) => pick.condition))];
  const pick = (condition) => {
    if (RESERVED.test(condition)) return "A cohort file keeps that name for itself. Choose another.";
    const record = { condition, role, phrase: term.term, ...reportPlace(), time: Date.now() };
    store(PICKS + JSON.stringify([record.corpus, condition, term.term]), record);
    announce(
      `“${term.term}” ${new Map(ROLES).get(role)} ${condition}, in `,
      link(address("cohort"), "your cohort file"),
      ".",
    );
    editsChanged();
  };
  const chooseRole = (value) => {
    role = value;
  };
  const known = h(
    "datalist",
    { id: "conditions" },
    conditions.map((value) => h("option", { value })),
  );
  const form = textForm("Add to cohort", term.term, pick, { list: known.id, placeholder: "a condition" });
  return section("Use it in a cohort", controls(menu("This term", ROLES, role, chooseRole), form, known));
}

export function cohortView() {
  const picks = cohortPicks();
  const title = heading(
    "Cohort",
    "The terms that you picked for each condition. They stay in this browser until you download them.",
  );
  if (!picks.length) return [title, note("None yet. Add a term to a condition on the term's page.")];
  const drop = (pick) => {
    store(pick.key, null);
    editsChanged();
  };
  const columns = [
    textColumn("Term", "phrase"),
    { title: "Role", value: (pick) => new Map(ROLES).get(pick.role) },
    textColumn("Condition", "condition"),
    actionColumn((pick) => editButton("Remove", () => drop(pick), { "aria-label": `Remove ${pick.phrase}` })),
  ];
  const counts = (condition) => picks.some((pick) => pick.condition === condition && pick.role === "terms");
  const bare = [...new Set(picks.map((pick) => pick.condition))].filter((condition) => !counts(condition));
  const save = () => download("conditions.toml", "application/toml", cohortFile(picks));
  return [
    title,
    listing("picks", columns, picks),
    bare.length > 0 &&
      h("p", { class: "notice warning" }, `Only exceptions so far, so add a term to: ${bare.join("; ")}.`),
    section(
      "The cohort file",
      h(
        "p",
        {},
        "Run ",
        h("code", {}, "termloom cohort RUN conditions.toml -o cohort"),
        ". A term brings its variants, abbreviations and narrower terms.",
      ),
      button("Download conditions.toml", save, { class: "primary" }),
      h("pre", {}, cohortFile(picks)),
    ),
  ];
}
