// What a cohort's screens share.

import { address, link } from "../address.js";
import { fill, h } from "../dom.js";
import { heading } from "../widgets.js";

const COHORT_STAGES = [
  ["cohort", "Define"],
  ["review", "Review"],
  ["take-away", "Take it away"],
];

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function cohortHeading(name, current, ...below) {
  const stage = ([view, title], at) =>
    h("a", { href: address(view, name), "aria-current": view === current && "step" }, h("b", {}, at + 1), title);
  return [
    h("p", { class: "way-back on-screen" }, link(address("cohorts"), "‹ All cohorts")),
    heading(name, ...below),
    h("nav", { class: "stages on-screen", "aria-label": "Steps of the study" }, COHORT_STAGES.map(stage)),
  ];
}

export const cohortWarnings = (messages) => messages.map((text) => h("p", { class: "notice warning" }, text));

// A place for a refusal, which its `show` fills or empties.
export function refusalBox() {
  const box = h("div", { role: "alert" });
  return Object.assign(box, { show: (message) => fill(box, cohortWarnings(message ? [message] : [])) });
}
