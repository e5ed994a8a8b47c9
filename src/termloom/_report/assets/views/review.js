// How far a cohort's review has come, what it shows, and the way in for a reviewer.

import { address, link } from "../address.js";
import { accuracyTable } from "../cohorts/accuracy.js";
import { askAbout } from "../cohorts/asking.js";
import { capitalised, cohortHeading, cohortWarnings } from "../cohorts/parts.js";
import { h } from "../dom.js";
import { counted, whole } from "../format.js";
import { button, note, section } from "../widgets.js";

export async function reviewView(name) {
  const cohort = await askAbout("review/progress", { name });
  // The name is asked for each time, so that a second reviewer at this computer is not taken for the first.
  const reviewer = h("input", { type: "text", required: true, maxlength: 60, pattern: ".*\\S.*", autocomplete: "off" });
  const known = [...new Set(cohort.conditions.flatMap((one) => one.reviewers.map(([who]) => who)))].filter(Boolean);
  const criterion = (condition) => {
    const readAs = (by) => location.assign(address("review-notes", name, { condition: condition.name, by }));
    const begin = () => reviewer.reportValidity() && readAs(reviewer.value.trim());
    const resume = (who) =>
      button(`Continue as ${who}`, () => readAs(who), { "aria-label": `Continue as ${who}: ${condition.label}` });
    const read = condition.reviewers.map(
      ([who, count]) => `${who || "A reviewer with no name"} has read ${whole(count)}.`,
    );
    const attributes = { type: "button", class: "primary", "aria-label": `Read the notes: ${condition.label}` };
    return section(
      capitalised(condition.label),
      h("p", {}, `The sample has ${counted(condition.sample, "note")}. `, read.join(" ")),
      h(
        "p",
        { class: "controls on-screen" },
        h("button", { ...attributes, onclick: begin }, "Read the notes"),
        known.map(resume),
      ),
      accuracyTable(condition),
    );
  };
  reviewer.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    document.querySelector("main button.primary").focus();
  });
  return [
    cohortHeading(name, "review", "Read a sample of notes, to learn how often termloom is right."),
    h(
      "div",
      { class: "measured" },
      h(
        "p",
        {},
        "Each criterion has its own random sample, of notes that termloom flagged and notes that it did not. ",
        "You are not told which is which, or what anyone else answered. A second reviewer can read the same notes.",
      ),
      h("p", { class: "on-screen" }, h("label", {}, "Your name", reviewer)),
      cohortWarnings(cohort.warnings),
      cohort.conditions.filter((one) => !one.joins.length).map(criterion),
      note(
        "The figures are of notes, and are weighted for how the sample was drawn. Verdicts also correct the cohort.",
      ),
      h("p", { class: "on-screen" }, link(address("take-away", name), "Next: take it away ›")),
    ),
  ];
}
