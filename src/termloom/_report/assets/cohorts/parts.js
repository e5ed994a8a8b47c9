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

// The server's messages speak of a cohort file, which a reader of this page may never have seen.
const inPageWords = (message) =>
  message
    .replace(/(The cohort, )?\[this criterion\]: (.)/, (...found) => found[2].toUpperCase())
    .replace(/(^|\. |The cohort, )\[(.+?)\]/, (_, before, name) => `${before === ". " ? before : ""}“${name}”`)
    .replace(/since is after until/i, "The first date is after the last")
    .replace("add a condition with exact = true", "add a criterion with “Only these exact words”")
    .replace(/, as in unit = "(.+?)"/, ": write it under Unit, such as $1")
    .replace(/([Ww]rite) value = /, "$1 ")
    .replace("join two conditions with any", "add two criteria, each “At least one of”")
    .replace(", so its column is empty", "");

export const cohortWarnings = (messages) =>
  messages.map((text) => h("p", { class: "notice warning" }, inPageWords(text)));

// A place for a refusal, which its `show` fills or empties.
export function refusalBox() {
  const box = h("div", { role: "alert" });
  return Object.assign(box, { show: (message) => fill(box, cohortWarnings(message ? [message] : [])) });
}
