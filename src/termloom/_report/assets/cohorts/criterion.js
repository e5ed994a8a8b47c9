// One criterion's card. Its fields are made once and never drawn again, so that no answer disturbs what is being typed.

import { fill, h } from "../dom.js";
import { refill } from "../focus.js";
import { counted, whole } from "../format.js";
import { button, controls, menu, note, textForm } from "../widgets.js";
import { behindNumber } from "./flow.js";
import { capitalised, cohortWarnings, refusalBox } from "./parts.js";
import { wordingsPanel } from "./wordings.js";

const CRITERION_ROLES = [
  ["all", "Must have"],
  ["any", "At least one of"],
  ["none", "Must not have"],
  ["", "Only record it"],
];
const BOUND_PAIRS = { Lowest: ["at_least", "above"], Highest: ["below", "at_most"] };

function bareMenu(label, values, chosen, choose) {
  return menu(label, values, chosen, choose).querySelector("select");
}

function typedField(label, attributes, take) {
  const onchange = ({ target }) => (target.validity.valid ? take(target.value.trim()) : target.reportValidity());
  return h("input", { "aria-label": label, onchange, ...attributes });
}

function boundFields([label, keys], stated, set) {
  let key = keys.find((one) => one in stated) ?? keys[0];
  const commit = () => set({ [keys[0]]: null, [keys[1]]: null, [key]: number.value ? Number(number.value) : null });
  const number = typedField(`${label} value`, { type: "number", step: "any", value: stated[key] }, commit);
  const words = keys.map((one) => [one, capitalised(one.replace("_", " "))]);
  const chooseKey = (chosen) => {
    key = chosen;
    if (number.value) commit();
  };
  return h("span", { class: "together" }, bareMenu(`${label} bound`, words, key, chooseKey), number);
}

function valueFields(stated, set) {
  if (stated.is) {
    const sexes = ["female", "male"].map((sex) => [sex, capitalised(sex)]);
    return controls(menu("Sex", sexes, stated.is.toLowerCase(), (is) => set({ is })));
  }
  const unit = typedField("Unit", { type: "text", value: stated.unit, placeholder: "usual" }, (unit) => set({ unit }));
  const bounds = Object.entries(BOUND_PAIRS).map((pair) => boundFields(pair, stated, set));
  return controls(bounds, stated.value !== "age" && h("label", {}, "Unit", unit));
}

function tickField(label, checked, take) {
  const onchange = (event) => take(event.target.checked);
  return h("label", {}, h("input", { type: "checkbox", checked, onchange }), label);
}

function limitFields(cohort, stated, set) {
  const day = (label, key) => {
    // A year that is still being typed is an early one, and is not sent.
    const onchange = ({ target }) => target.validity.valid && set({ [key]: target.value });
    const onblur = ({ target }) => target.validity.valid || problem.show("That date is not whole, so it is not used.");
    const limits = { min: "1000-01-01", max: "9999-12-31", oninput: () => problem.show(null) };
    return h("label", {}, label, h("input", { type: "date", value: stated[key], onchange, onblur, ...limits }));
  };
  const problem = refusalBox();
  const chosen = stated.sections?.join(", ") ?? "";
  const sections = [...new Set(["", ...cohort.sections, chosen])].map((one) => [one, capitalised(one || "anywhere")]);
  const isLimited = Boolean(stated.since || stated.until || chosen || stated.exact);
  return h(
    "details",
    { class: "limits", open: isLimited },
    h("summary", {}, cohort.hasDates || stated.since || stated.until ? "Dates and other limits" : "Limits"),
    (cohort.hasDates || stated.since || stated.until) && controls(day("Notes from", "since"), day("until", "until")),
    problem,
    controls(
      menu("Part of the note", sections, chosen, (one) => set({ sections: one ? one.split(", ") : null })),
      stated.terms && tickField("Only these exact words", stated.exact, (on) => set({ exact: on || null })),
    ),
  );
}

function criterionCounts(cohort, { name, counts, denial, reviewed }) {
  const opening = (status, text) => behindNumber(cohort, { condition: name, status }, text);
  return [
    h("b", {}, opening("present", counted(counts.present, cohort.unit))),
    counts.uncertain > 0 && opening("uncertain", `${whole(counts.uncertain)} uncertain`),
    counts.absent > 0 && opening("absent", `${whole(counts.absent)} ${denial}`),
    reviewed > 0 && h("span", { class: "muted" }, `with verdicts on ${counted(reviewed, "note")}`),
  ];
}

export const warningsAbout = (cohort, { name }) =>
  [cohort.error, ...(cohort.warnings ?? [])].filter((text) => text?.startsWith(`[${name}]`));

// `actions` has `change`, `toggle` and `remove`. Each gives a message if it was refused.
// The card's `show` takes the cohort and the criterion as they are after any change.
export function criterionCard(cohort, { role, stated }, actions) {
  const [title, counts, names] = [h("h3", { dir: "auto" }), h("p", { class: "tallies" }), h("div")];
  const [problem, cautions] = [refusalBox(), h("div", { role: "status" })];
  let [latest, unsaved] = [stated, {}]; // what was refused still shows in its field, and is tried with the next change
  const act = async (done) => {
    const refusal = await done;
    problem.show(refusal && `Not saved. ${refusal}`);
    return refusal;
  };
  const change = async (part) => {
    const tried = { ...unsaved, ...part, stated: { ...unsaved.stated, ...part.stated } };
    unsaved = tried;
    if (!(await act(actions.change(tried))) && unsaved === tried) unsaved = {};
  };
  const set = (fields) => change({ stated: fields });
  const setList = (key, list) => actions.change({ stated: { [key]: list } });
  const adder = (label, key, placeholder) =>
    textForm(label, "", (text) => setList(key, [...new Set([...(latest[key] ?? []), text])]), { placeholder });
  const chips = (lead, key, first) => {
    const chip = (name) => {
      const others = latest[key].filter((one) => one !== name);
      const drop = () => act(setList(key, others));
      return h("span", { class: "tag" }, name, button("×", drop, { class: "quiet", "aria-label": `Drop ${name}` }));
    };
    return latest[key]?.length > first && note(lead, latest[key].slice(first).map(chip));
  };

  const wordings = stated.terms
    ? wordingsPanel(
        (wording, on) => act(actions.toggle(wording, on)),
        controls(adder("Also count", "terms", "another wording"), adder("Leave out", "except", "a kind of it")),
      )
    : stated.value && wordingsPanel(null);
  const isJoined = !stated.terms && !stated.value;
  const times = [
    ["", "Ever"],
    ["now", "Now: not past or stopped"],
  ];
  const chooseTime = (now) => set({ historical: now ? false : null });
  const remove = button("Remove", () => act(actions.remove()), { class: "quiet" });
  const card = h(
    "li",
    { class: "criterion" },
    h("div", { class: "top" }, title, remove),
    counts,
    controls(
      bareMenu("Its part in the cohort", CRITERION_ROLES, role ?? "", (chosen) => change({ role: chosen || null })),
      !isJoined && !stated.is && bareMenu("When", times, stated.historical === false ? "now" : "", chooseTime),
    ),
    stated.value && valueFields(stated, set),
    names,
    problem,
    cautions,
    isJoined
      ? note("This joins other criteria. To change how, edit the cohort's file.")
      : limitFields(cohort, stated, set),
    wordings,
  );
  card.show = (now, criterion) => {
    const condition = now.conditions?.find((one) => one.name === criterion.name);
    latest = criterion.stated;
    fill(title, capitalised(condition?.label ?? criterion.name));
    remove.setAttribute("aria-label", `Remove ${condition?.label ?? criterion.name}`);
    card.dataset.role = criterion.role ?? "";
    refill(counts, condition && criterionCounts(now, condition));
    refill(names, chips("Also counted:", "terms", 1), chips("Left out:", "except", 0));
    fill(cautions, cohortWarnings(warningsAbout(now, criterion)));
    wordings?.show(now.wordings?.filter((row) => row.condition === criterion.name) ?? []);
  };
  return card;
}
