// A cohort's files. They are those that `termloom cohort` writes.

import { askAbout, refusalOf } from "../cohorts/asking.js";
import { flowDiagrams } from "../cohorts/flow.js";
import { cohortHeading, cohortWarnings, refusalBox } from "../cohorts/parts.js";
import { download, h } from "../dom.js";
import { button, note, section, sideBySide } from "../widgets.js";

const COHORT_FILE_TYPES = { csv: "text/csv", svg: "image/svg+xml", txt: "text/plain", toml: "application/toml" };
const FILES_FOR_PAPER = [
  ["flow.svg", "The flow diagram", "A figure that Word and PowerPoint open"],
  ["methods.txt", "The methods paragraph", "As it stands on this page"],
  ["accuracy.csv", "The accuracy", "PPV, NPV, sensitivity, specificity and agreement, with intervals"],
  ["definition.toml", "The definition", "To run again with termloom cohort, on these notes or others"],
];
const FILES_OF_PATIENTS = [
  ["patients.csv", "The patients", "A row for each patient, in the cohort or not, and a column for each criterion"],
  ["cohort.csv", "The notes", "A row for each note, and a column for each criterion"],
  ["evidence.csv", "The evidence", "Every sentence that was found, with its date and how it was read"],
  ["wordings.csv", "The wordings", "What was counted, left out and perhaps missed, with examples"],
  ["sample.csv", "The review", "The sample with its verdicts and comments. It shows termloom's answers."],
];

function whichRows(column, unit) {
  const rows = `whose column “${column}” says “present”`;
  if (unit !== "patient") return `The cohort is the rows of cohort.csv ${rows}.`;
  return `The cohort is the rows of patients.csv ${rows}. In cohort.csv each note is judged alone, without its patient's other notes.`;
}

export async function takeAwayView(name) {
  const contentOf = async (file) => (await askAbout("cohorts/file", { name, file })).content;
  const [cohort, methods] = await Promise.all([askAbout("cohorts/show", { name }), contentOf("methods.txt")]);
  const problem = refusalBox();
  const line = ([file, title, about]) => {
    const save = async () => download(file, COHORT_FILE_TYPES[file.split(".")[1]], await contentOf(file));
    const onclick = async () => problem.show(await refusalOf(save));
    return h(
      "li",
      {},
      h("div", {}, title, h("div", { class: "muted small" }, about)),
      button(file, onclick, { "aria-label": `Download ${file}` }),
    );
  };
  const files = (rows) => h("ul", { class: "files" }, rows.map(line));
  const unreviewed = cohort.conditions.filter((one) => !one.joins.length && !one.reviewed).map((one) => one.label);
  const chosen = cohort.flows.length === 1 && cohort.flows[0].name;
  return [
    cohortHeading(name, "take-away", "Download what a paper and an analysis need."),
    cohortWarnings(unreviewed.length ? [`Not reviewed, so the accuracy is unknown: ${unreviewed.join("; ")}.`] : []),
    problem,
    h(
      "div",
      { class: "on-screen" },
      sideBySide(
        section("For a paper", note("These name no patient. Small counts are not hidden."), files(FILES_FOR_PAPER)),
        section(
          "For analysis",
          note("These hold ids or the notes' words. Keep them as you keep the notes."),
          files(FILES_OF_PATIENTS.filter(([file]) => cohort.unit === "patient" || file !== "patients.csv")),
          chosen && note(whichRows(chosen, cohort.unit)),
        ),
      ),
    ),
    sideBySide(
      section("Methods", h("div", { class: "prose" }, h("p", {}, methods))),
      section("Flow diagram", flowDiagrams(cohort)),
    ),
  ];
}
