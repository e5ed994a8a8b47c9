// The flow diagram. With a server, each of its numbers opens those whom it counts.

import { address, link } from "../address.js";
import { h } from "../dom.js";
import { isServed } from "../edits/server.js";
import { counted, whole } from "../format.js";

export const behindNumber = (cohort, which, ...text) =>
  isServed ? link(address("cohort-patients", cohort.name, which), text) : h("span", {}, text);

function flowStep(cohort, flow, { label, left, excluded }, step) {
  const opening = (text, more) => behindNumber(cohort, { condition: flow.name, step, ...more }, text);
  const total = excluded.reduce((sum, [, count]) => sum + count, 0);
  const reasons = excluded.map(([why, count]) => h("div", {}, opening(`${whole(count)} ${why}`, { excluded: why })));
  const lost = h("div", { class: "lost" }, h("b", {}, opening(`${whole(total)} excluded`, { excluded: "" })), reasons);
  return h(
    "li",
    {},
    step > 0 && h("div", { class: "branch" }, lost),
    h("div", { class: "kept" }, h("div", { dir: "auto" }, label), h("b", {}, opening(counted(left, cohort.unit)))),
  );
}

export const flowDiagrams = (cohort) =>
  cohort.flows.map((flow) => [
    cohort.flows.length > 1 && h("h3", {}, flow.name),
    h(
      "ol",
      { class: "flow", "aria-label": "Flow diagram" },
      flow.steps.map((step, at) => flowStep(cohort, flow, step, at)),
    ),
  ]);
