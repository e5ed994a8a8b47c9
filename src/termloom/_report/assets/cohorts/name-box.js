// Choosing a criterion: by typing a name and picking from what the server suggests, or by age or sex.

import { fill, h } from "../dom.js";
import { counted, isKnown } from "../format.js";
import { button, tag } from "../widgets.js";
import { askAbout, refusalOf } from "./asking.js";
import { refusalBox } from "./parts.js";
import { typedBound } from "./typed-bound.js";

const NAME_PAUSE = 120; // milliseconds
const NAME_SORTS = {
  terms: ["Problem, drug or procedure", "Type a name, such as diabetes, statin or BMI > 30"],
  value: ["Measurement or dose", "Type what is measured, such as ejection fraction"],
};

// The server does not offer age, which has a button of its own.
const measuresNamed = (typed) =>
  /^aged?$/i.test(typed) ? [{ name: "age", typed: "age" }] : askAbout("cohorts/names", { typed, measured: true });

// `choose` gets a condition as a cohort file states it, and gives a message if it was refused.
export function nameBox(label, unit, choose) {
  let [sort, timer, asked] = ["terms", null, 0];
  const input = h("input", { type: "text", id: "criterion-name", autocomplete: "off", maxlength: 200, dir: "auto" });
  const [offered, problem] = [h("ul", { class: "offered", "aria-label": "Suggestions" }), refusalBox()];
  const waiting = h("span", { class: "muted", role: "status" });
  input.placeholder = NAME_SORTS[sort][1];
  refusalOf(() => askAbout("cohorts/prepare"));

  const clear = () => {
    [input.value, asked] = ["", asked + 1];
    clearTimeout(timer);
    fill(offered).removeAttribute("aria-busy");
  };
  const take = async (stated) => {
    const typed = input.value;
    clear();
    input.focus();
    waiting.textContent = "Counting…";
    waiting.setAttribute("aria-busy", true);
    const refusal = await choose(stated);
    fill(waiting).removeAttribute("aria-busy");
    problem.show(refusal);
    if (refusal) input.value ||= typed;
    else if (!input.value) sorts.querySelector("input").click(); // or the next drug would be taken for its dose
  };
  const named = (name) => (sort === "terms" ? { terms: [name] } : { value: name });
  const offer = (stated, ...content) =>
    h(
      "li",
      {},
      button(content, () => take(stated)),
    );
  const suggestion = ({ name, typed, kind, count, summary }, limit) => {
    const other = typed.toLowerCase() !== name.toLowerCase() && h("span", { class: "muted" }, ` (${typed})`);
    const size = isKnown(count) ? counted(count, unit) : (summary ?? "as written in the notes");
    const title = h("span", {}, name, other, limit && ` ${limit.words}`, kind && tag(kind));
    const stated = limit ? { value: name, ...limit.bound } : named(name);
    return offer(stated, title, " ", h("span", { class: "muted" }, size));
  };
  const suggest = async () => {
    const [typed, number] = [input.value.trim(), ++asked];
    const limit = typedBound(typed);
    let [names, measures] = [[], []];
    const refusal = await refusalOf(async () => {
      names = await askAbout("cohorts/names", { typed, measured: sort === "value" });
      if (limit) measures = await measuresNamed(limit.measured);
    });
    if (number !== asked) return;
    const isOffered = names.some((one) => one.typed.toLowerCase() === typed.toLowerCase());
    fill(
      offered,
      measures.map((one) => suggestion(one, limit)),
      names.map((one) => suggestion(one, null)),
      typed && !isOffered && offer(named(typed), `Search for “${typed}” as typed`),
    );
    offered.removeAttribute("aria-busy");
    problem.show(refusal);
  };
  input.addEventListener("input", () => {
    asked++;
    offered.setAttribute("aria-busy", true);
    clearTimeout(timer);
    timer = setTimeout(suggest, NAME_PAUSE);
  });

  const onkeydown = async (event) => {
    const stops = [input, ...offered.querySelectorAll("button")];
    const [at, step] = [stops.indexOf(event.target), { ArrowDown: 1, ArrowUp: -1 }[event.key]];
    if (at >= 0 && step) {
      event.preventDefault();
      stops[at + step]?.focus();
    } else if (event.key === "Escape") {
      clear();
      input.focus();
    } else if (event.key === "Enter" && at === 0 && input.value.trim()) {
      // Enter takes the first suggestion for all that was typed, and never one for its first letters.
      clearTimeout(timer);
      if (offered.hasAttribute("aria-busy") || stops.length === 1) await suggest();
      offered.querySelector("button")?.click();
    }
  };
  const sortChoice = ([value, [title, hint]]) => {
    const onchange = () => {
      [sort, input.placeholder] = [value, hint];
      suggest();
    };
    return h("label", {}, h("input", { type: "radio", name: "sort", checked: value === sort, onchange }), title);
  };
  const sorts = h("div", { class: "controls" }, Object.entries(NAME_SORTS).map(sortChoice));
  return h(
    "div",
    { class: "name-box on-screen", onkeydown },
    h("h2", {}, h("label", { for: input.id }, label)),
    sorts,
    input,
    offered,
    problem,
    h(
      "div",
      { class: "controls" },
      button("+ Age", () => take({ value: "age", at_least: 18 })),
      button("+ Sex", () => take({ value: "sex", is: "female" })),
      waiting,
    ),
  );
}
