// One sense of an abbreviation, or its unresolved uses.

import { option } from "../address.js";
import { allSenses, documentsWith, run } from "../data.js";
import { h } from "../dom.js";
import { edit, editButton, editsAbout } from "../edits/controls.js";
import { isAbout, notAbbreviationChanges, senseChanges } from "../edits/corrections.js";
import { wantedEdits } from "../edits/wanted.js";
import { listing } from "../lists.js";
import { abbreviationsOf } from "../marks.js";
import { controls, heading, menu, section, textForm } from "../widgets.js";
import { isUnresolved, isWaitingAsWord, listedUses, senseColumns, waitingSense } from "./acronyms.js";
import { concordance } from "./concordance.js";

function senseForm(sense, hasOthers) {
  const current = waitingSense(sense) ?? sense.long_form ?? "";
  let everywhere = !hasOthers;
  const setSense = (means) => {
    if (means === current && !(everywhere && hasOthers)) return;
    const changes = senseChanges(sense.acronym, everywhere ? null : listedUses(sense), means, wantedEdits());
    if (changes.length) edit(...changes);
  };
  const reaches = [
    ["", "these uses"],
    ["all", `every use of ${sense.acronym}`],
  ];
  const setReach = (value) => {
    everywhere = value === "all";
  };
  const plainButton = (label, means) => editButton(label, () => setSense(means), { class: "" });
  return section(
    "Correct this sense",
    controls(
      textForm("Set sense", current, setSense, {
        placeholder: "its long form",
        "data-first": option("correct") || null,
      }),
      hasOthers && menu("For", reaches, "", setReach),
      sense.suggestion && !current && plainButton(`Accept “${sense.suggestion}”`, sense.suggestion),
      current && plainButton("Leave unresolved", ""),
      editButton("Not an abbreviation", () => edit(...notAbbreviationChanges(sense.acronym, wantedEdits())), {
        class: "",
      }),
    ),
  );
}

async function senseUses(sense) {
  const source = {
    documents: () => documentsWith("sense", [sense.sense_id]),
    spansIn: (source) => abbreviationsOf(source).filter((use) => use.sense === sense.sense_id),
    allHaveIt: (flags) => !flags,
  };
  return concordance("In context", "uses", source);
}

export async function acronymView(acronym) {
  const senses = (await allSenses()).filter((row) => row.acronym === acronym);
  const edits = editsAbout((entry) => isAbout(entry, acronym));
  if (!senses.length) return edits && [heading(acronym, "These notes no longer have this abbreviation."), edits];
  // An edit may have just replaced the sense in the address.
  const corrected = wantedEdits("senses").find(
    ({ value }) => value.acronym === acronym && value.was === option("sense"),
  );
  const meaning = (text) => senses.find((row) => (row.long_form ?? "") === text);
  const sense = meaning(option("sense")) ?? meaning(corrected?.value.means) ?? senses[0];
  const name =
    (isWaitingAsWord(sense) && "not an abbreviation") ||
    (waitingSense(sense) ?? sense.long_form) ||
    (sense.long_form || isUnresolved(sense) ? "unresolved" : "withheld");
  return [
    heading(`${acronym}: ${name}`, sense.evidence),
    sense.do_not_use &&
      h("p", { class: "notice warning" }, `On the Joint Commission's Do Not Use list: ${sense.do_not_use}`),
    edits,
    h("div", { class: "on-screen" }, senseForm(sense, senses.length > 1)),
    section("Its senses", listing("senses", senseColumns(), senses)),
    run.withText && (await senseUses(sense)),
  ];
}
