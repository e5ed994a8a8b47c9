// The run's cohorts. A server builds and reviews them; a report that is opened from disk shows those that were saved.

import { address, link, option } from "../address.js";
import { accuracyTable } from "../cohorts/accuracy.js";
import { askAbout, refusalOf, Unanswered } from "../cohorts/asking.js";
import { flowDiagrams } from "../cohorts/flow.js";
import { nameBox } from "../cohorts/name-box.js";
import { capitalised, cohortWarnings, refusalBox } from "../cohorts/parts.js";
import { run } from "../data.js";
import { h } from "../dom.js";
import { editButton } from "../edits/controls.js";
import { isServed } from "../edits/server.js";
import { counted } from "../format.js";
import { heading, note, section, sideBySide } from "../widgets.js";
import { builderView } from "./builder.js";
import { cohortPatientsView } from "./cohort-patients.js";
import { reviewView } from "./review.js";
import { reviewNotesView } from "./review-notes.js";
import { takeAwayView } from "./take-away.js";

function cohortEntry({ name, error, flows, unit, conditions }) {
  const steps = flows?.length === 1 && flows[0].steps;
  const plain = conditions?.filter((one) => !one.joins.length) ?? [];
  const reviewed = `${plain.filter((one) => one.reviewed).length} of ${plain.length} criteria have verdicts`;
  const rule = steps ? steps.slice(1).map((step) => step.label) : plain.map((one) => one.label);
  return h(
    "a",
    { class: "card", href: address("cohort", name) },
    h("span", { class: "title" }, h("b", {}, name), steps && h("span", {}, counted(steps.at(-1).left, unit))),
    error ?? (flows ? [...rule, reviewed].join(" · ") : "No criteria yet"),
  );
}

const cohortStart = (go) => (stated) =>
  refusalOf(async () => {
    const { name } = await askAbout("cohorts/create", { criterion: { role: "all", stated } });
    go(address("cohort", name));
  });

// A name that was picked on another page starts a cohort. If there are others, it may join one of those instead.
async function cohortWithName(picked, cohorts) {
  const [stated, problem] = [{ terms: [picked] }, refusalBox()];
  // The address is replaced, so that Back does not start the cohort again.
  const start = async () => problem.show(await cohortStart((to) => location.replace(to))(stated));
  const join = async (name) => {
    const { version, criteria } = await askAbout("cohorts/show", { name });
    await askAbout("cohorts/save", { name, version, criteria: [...criteria, { role: "all", stated }] });
    location.replace(address("cohort", name));
  };
  if (!cohorts.length) await start();
  const joining = ({ name }) =>
    h(
      "p",
      {},
      editButton(`Add it to ${name}`, async () => problem.show(await refusalOf(() => join(name))), { class: null }),
    );
  return [
    heading(`A cohort with ${picked}`),
    problem,
    h("p", {}, editButton("Start a new cohort", start, { class: "primary", "data-first": true })),
    cohorts.map(joining),
  ];
}

async function cohortListView() {
  const { cohorts, unit } = await askAbout("cohorts/list");
  if (option("with")) return cohortWithName(option("with"), cohorts);
  const start = cohortStart((to) => location.assign(to));
  return [
    heading("Cohorts", `Find the ${unit}s that meet your criteria, check the answer on a sample, and take it away.`),
    h(
      "div",
      { class: "measured" },
      nameBox("Start a cohort with its first criterion", unit, start),
      cohorts.length > 0 && section("Saved in this run", cohorts.map(cohortEntry)),
    ),
  ];
}

function savedCohort(cohort) {
  if (!cohort.flows) return section(cohort.name, note(cohort.error ?? "It has no criteria yet."));
  const plain = cohort.conditions.filter((one) => !one.joins.length);
  const accuracies = plain.map((one) => [h("h3", {}, capitalised(one.label)), accuracyTable(one)]);
  return section(
    cohort.name,
    cohortWarnings(cohort.warnings),
    sideBySide(h("div", {}, flowDiagrams(cohort)), h("div", {}, accuracies)),
  );
}

function savedCohortsView() {
  const what = option("with") ? `a cohort with ${option("with")}` : "a cohort";
  return [
    heading("Cohorts", run.cohorts?.length ? "As they were when this report was written." : "This run has none yet."),
    h(
      "p",
      { class: "notice on-screen" },
      `Building or reviewing ${what} needs `,
      h("code", {}, "termloom serve"),
      ". Double-click ",
      h("code", {}, "termloom-start"),
      " and open this run, or give the command the run's folder.",
    ),
    run.cohorts?.map(savedCohort),
  ];
}

const whenServed = (view) => async (name) => {
  if (!isServed) return savedCohortsView();
  try {
    return await (name ? view(name) : cohortListView());
  } catch (error) {
    if (!(error instanceof Unanswered)) throw error;
    const ways = [
      link(address("cohorts"), "All cohorts"),
      name && [" · ", link(address("cohort", name), "Its criteria")],
    ];
    return [heading(name || "Cohorts", ways), cohortWarnings([error.message])];
  }
};

export const COHORT_VIEWS = {
  cohorts: whenServed(cohortListView),
  cohort: whenServed(builderView),
  "cohort-patients": whenServed(cohortPatientsView),
  review: whenServed(reviewView),
  "review-notes": whenServed(reviewNotesView),
  "take-away": whenServed(takeAwayView),
};
