// A note's text, with its terms, concepts and values, or its topics marked.

import { option, setOption } from "../address.js";
import { assignments } from "../assignments.js";
import { allConcepts } from "../concepts.js";
import { run } from "../data.js";
import { h } from "../dom.js";
import { topicName } from "../edits/topic-names.js";
import { refill } from "../focus.js";
import { whole } from "../format.js";
import { conceptAddress, termAddress } from "../links.js";
import { conceptsOf, FLAG_NAMES, mentionAt, shownMentions, statusOf, valuesOf, withValues } from "../marks.js";
import { button, choice, controls } from "../widgets.js";
import { statusClass, statusWithCue } from "./concordance.js";
import { valueName } from "./values.js";

const COLOURS = 7;
const PART = 60_000; // characters drawn at a time

// The span that the address asks for shows even if it is nested, or is no term. What overlaps it gives way.
function withTarget(source, spans) {
  const [start, end] = [Number(option("at")), Number(option("to"))];
  if (!(start < end && end <= source.text.length)) return spans;
  const isIt = (span) => span.start === start && span.end === end;
  const known = spans.find(isIt) ?? mentionAt(source, { start, end }, run.bits) ?? conceptsOf(source).find(isIt);
  const target = { start, end, ...known, isTarget: true };
  return [...spans.filter((span) => span.end <= start), target, ...spans.filter((span) => span.start >= end)];
}

// What the marks of one term, or of one concept in words that are no term, have in common.
const identityOf = (span) => span.term ?? (span.concept && `concept-${span.concept}`);

function markedText(source, spans, [from, to], colourOf, concepts) {
  const text = h("div", { class: "text", dir: "auto" });
  const together = (term, on) => () => {
    for (const mark of text.querySelectorAll(`[data-term="${term}"]`)) mark.classList.toggle("same", on);
  };
  let at = from;
  for (const span of spans.filter((one) => one.end > from && one.start < to)) {
    if (span.start < at && at > from) continue; // two longest mentions may cross
    const [status, concept] = [statusOf(source, span, run.bits), concepts.byId(span.concept)];
    const attributes = {
      class: `mention colour-${colourOf(span)} ${statusClass(status.flags)} ${span.isTarget ? "target" : ""} ${span.kind ? "value" : ""}`,
      title: [
        span.kind ? `${valueName(span)}: ${span.reading}` : concept?.name,
        statusWithCue(status),
        span.topic && topicName(span.topic),
      ]
        .filter(Boolean)
        .join("; "),
    };
    const linking = (span.term || concept) && {
      href: span.term ? termAddress(span.term) : conceptAddress(concept),
      "data-term": identityOf(span),
      onmouseenter: together(identityOf(span), true),
      onmouseleave: together(identityOf(span), false),
    };
    const mark = h(linking ? "a" : "span", { ...attributes, ...linking }, source.text.slice(span.start, span.end));
    text.append(source.text.slice(at, span.start), mark);
    at = span.end;
  }
  text.append(source.text.slice(at, to));
  return text;
}

export async function textPanel(source, mix) {
  const [holder, concepts] = [h("div"), await allConcepts()];
  const parts = Math.ceil(source.text.length / PART);
  const boundary = (part) => part * PART + /[\udc00-\udfff]/.test(source.text[part * PART] ?? "");
  const update = async () => {
    const byTopic = option("colour") === "topic" && mix.length > 0;
    const spans = byTopic ? await assignments(source) : withValues(shownMentions(source, run.bits), valuesOf(source));
    const termColours = new Map();
    const colourOf = (span) => {
      const term = identityOf(span);
      if (byTopic || !term) return mix.findIndex((row) => row.id === span.topic) + 1;
      if (!termColours.has(term)) termColours.set(term, (termColours.size % COLOURS) + 1);
      return termColours.get(term);
    };
    const wanted = option("part") ? Number(option("part")) - 1 : Math.floor(Number(option("at")) / PART);
    const part = Math.max(0, Math.min(wanted || 0, parts - 1));
    const go = (step) => () => {
      setOption("part", part + step + 1);
      update();
    };
    const pager = [
      `Part ${whole(part + 1)} of ${whole(parts)}`,
      part > 0 && button("Earlier", go(-1)),
      part < parts - 1 && button("Later", go(1)),
    ];
    const text = markedText(
      source,
      withTarget(source, spans),
      [boundary(part), boundary(part + 1)],
      colourOf,
      concepts,
    );
    refill(holder, parts > 1 && h("div", { class: "more" }, pager), text);
  };
  const schemes = [
    ["", "Term"],
    ["topic", "Topic"],
  ];
  const key = Array.from(FLAG_NAMES, ([flag, name]) => h("span", { class: `mention colour-0 ${flag}` }, name));
  if (run.withValues) key.push(h("span", { class: "mention colour-0 value" }, "a value"));
  await update();
  const scheme = mix.length > 0 && choice("Colour by", "colour", schemes, update);
  return h("div", {}, controls(scheme, h("span", { class: "key" }, key)), holder);
}
