// Defining a cohort. Each change is saved in the run, and answered with the new counts.

import { address, link } from "../address.js";
import { askAbout, oneAtATime, refusalOf } from "../cohorts/asking.js";
import { criterionCard, warningsAbout } from "../cohorts/criterion.js";
import { flowDiagrams } from "../cohorts/flow.js";
import { nameBox } from "../cohorts/name-box.js";
import { cohortHeading, cohortWarnings } from "../cohorts/parts.js";
import { fill, h } from "../dom.js";
import { announce, editButton } from "../edits/controls.js";
import { refill } from "../focus.js";
import { counted } from "../format.js";
import { button, controls, note, textForm } from "../widgets.js";

function cohortFileActions(name) {
  const rename = (to) =>
    refusalOf(async () => {
      await askAbout("cohorts/rename", { name, to });
      location.replace(address("cohort", to));
    });
  const remove = async () => {
    const refusal = await refusalOf(() => askAbout("cohorts/delete", { name }));
    if (refusal) announce(refusal);
    else location.replace(address("cohorts"));
  };
  const deleting = h("span");
  const warn = () =>
    refill(
      deleting,
      button("Yes, delete it", (event) => event.detail < 2 && remove()),
      " Its verdicts stay in the run.",
    );
  return h(
    "details",
    { class: "help on-screen" },
    h("summary", {}, "Rename or delete this cohort"),
    controls(textForm("Rename", name, rename), fill(deleting, button("Delete", warn))),
  );
}

function cohortSoFar(cohort) {
  if (!cohort.flows) return note(cohort.error ? "There are no counts until that is mended." : "Add a criterion.");
  return [
    flowDiagrams(cohort),
    note(`Each number opens its ${cohort.unit}s. “Not stated” does not mean that they do not have it.`),
    h("p", { class: "on-screen" }, link(address("review", cohort.name), "Next: check how right this is ›")),
  ];
}

export async function builderView(name) {
  let cohort = await askAbout("cohorts/show", { name });
  const [list, warnings, diagram] = [h("ul", { class: "criteria" }), h("div", { role: "status" }), h("div")];
  const holder = h("div", { class: "columns building" });
  const size = h("h2", { "aria-live": "polite" });
  const inTurn = oneAtATime(holder);
  const cards = new Map(); // by the name of each one's criterion

  // `changed` is the card whose criterion the server may have named anew.
  const draw = (changed) => {
    const names = cohort.criteria.map((one) => one.name);
    const newName = changed && names.find((one) => !cards.has(one));
    if (newName) {
      cards.delete(changed.criterion);
      cards.set(newName, changed);
    }
    for (const [own, card] of cards) if (!names.includes(own)) cards.delete(own) && card.remove();
    for (const criterion of cohort.criteria) {
      if (!cards.has(criterion.name)) cards.set(criterion.name, list.appendChild(cardOf(criterion)));
      Object.assign(cards.get(criterion.name), { criterion: criterion.name }).show(cohort, criterion);
    }
    const onCards = cohort.criteria.flatMap((criterion) => warningsAbout(cohort, criterion));
    const general = [cohort.error, ...(cohort.warnings ?? [])].filter((text) => text && !onCards.includes(text));
    fill(warnings, cohortWarnings(general));
    const [flow, another] = cohort.flows ?? [];
    size.textContent = flow && !another ? `In the cohort: ${counted(flow.steps.at(-1).left, cohort.unit)}` : "Counts";
    refill(diagram, cohortSoFar(cohort));
  };
  const send = (path, request, card) =>
    inTurn(async () => {
      try {
        cohort = await askAbout(path, { name, version: cohort.version, ...request() });
        draw(card);
      } catch (error) {
        await catchUp(error.message);
        throw error;
      }
    });
  // After a refusal the switches go back, and what was changed elsewhere shows.
  const catchUp = async (message) => {
    const { version } = cohort;
    await refusalOf(async () => {
      cohort = await askAbout("cohorts/show", { name });
    });
    if (cohort.version !== version) {
      cards.clear();
      fill(list);
      announce(message);
    }
    draw();
  };
  const save = (change, card) => send("cohorts/save", () => ({ criteria: change(cohort.criteria) }), card);
  const add = (criterion) => save((criteria) => [...criteria, criterion]);

  function cardOf(criterion) {
    const isOwn = (one) => one.name === card.criterion;
    const changed = (one, part) => ({ ...one, ...part, stated: { ...one.stated, ...part.stated } });
    const card = criterionCard(cohort, criterion, {
      change: (part) => save((criteria) => criteria.map((one) => (isOwn(one) ? changed(one, part) : one)), card),
      toggle: (wording, on) => send("cohorts/switch", () => ({ condition: card.criterion, wording, on })),
      remove: async () => {
        const removed = cohort.criteria.find(isOwn);
        const refusal = await save((criteria) => criteria.filter((one) => !isOwn(one)));
        if (refusal || !removed) return refusal;
        const takeBack = async () => announce((await add(removed)) ?? "Taken back.");
        announce(`Removed ${removed.name}. `, editButton("Take back", takeBack));
        adding.querySelector("input[type=text]").focus();
      },
    });
    return card;
  }

  const adding = nameBox("Add a criterion", cohort.unit, (stated) => add({ role: "all", stated }));
  draw();
  return [
    cohortHeading(name, "cohort", "Say who belongs in it. Every change is saved in the run at once."),
    fill(
      holder,
      h("div", {}, h("h2", {}, "Criteria"), list, warnings, adding, cohortFileActions(name)),
      h("div", { class: "so-far" }, size, diagram),
    ),
  ];
}
