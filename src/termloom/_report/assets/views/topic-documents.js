// A topic's best documents, each shown by the passage that has most of its words.

import { address, link, option, setOption } from "../address.js";
import { assignments } from "../assignments.js";
import { h } from "../dom.js";
import { refill } from "../focus.js";
import { percent, shortened, tidySlice } from "../format.js";
import { documentAddress } from "../links.js";
import { downloadButton, downloadCsv, numberColumn, shownOf, textColumn } from "../lists.js";
import { documentByNumber } from "../notes.js";
import { button, note, section } from "../widgets.js";

const CARDS = 6;
const [PASSAGE, MARGIN] = [190, 25]; // characters

// The spans within one passage that belong most to their topic alone.
function densest(spans) {
  let [best, most, first] = [[], 0, 0];
  for (const [last, span] of spans.entries()) {
    while (first < last && span.end - spans[first].start > PASSAGE) first++;
    const some = spans.slice(first, last + 1);
    const weight = some.reduce((sum, one) => sum + one.share ** 2, 0);
    if (weight > most) [best, most] = [some, weight];
  }
  return best;
}

async function evidenceOf(id, { number, share }) {
  const source = await documentByNumber(number);
  const spans = densest((await assignments(source)).filter((span) => span.topic === id));
  const first = spans[0]?.start ?? 0;
  const start = first <= MARGIN ? 0 : first - MARGIN + source.text.slice(first - MARGIN, first).indexOf(" ") + 1;
  const end = Math.max((spans.at(-1)?.end ?? 0) + MARGIN, start + PASSAGE);
  const parts = [];
  let at = start;
  for (const span of spans) {
    parts.push(tidySlice(source.text, at, span.start), h("mark", {}, source.text.slice(span.start, span.end)));
    at = span.end;
  }
  const passage = h(
    "span",
    { dir: "auto" },
    start > 0 && "…",
    parts,
    tidySlice(source.text, at, end),
    end < source.text.length && "…",
  );
  return { id: source.id, share, passage, text: passage.textContent };
}

function evidenceCard({ id, share, passage }) {
  const title = [h("strong", {}, shortened(id, 60)), h("span", { class: "muted" }, `${percent(share)} this topic`)];
  return h(
    "a",
    { class: "card", href: documentAddress(id, { colour: "topic" }) },
    h("span", { class: "title" }, title),
    passage,
  );
}

export async function bestDocumentsSection(id, best) {
  const holder = h("div");
  const evidence = (rows) => Promise.all(rows.map((row) => evidenceOf(id, row)));
  const columns = [
    textColumn("Document", "id"),
    numberColumn("Share", "share", percent),
    textColumn("Passage", "text"),
  ];
  const save = async () => downloadCsv(`topic-${id}-documents`, columns, await evidence(best));
  const update = async () => {
    const shown = best.slice(0, Number(option("documents")) || CARDS);
    const more = () => {
      setOption("documents", shown.length + CARDS);
      update();
    };
    const footer = [
      shownOf(shown.length, best.length),
      shown.length < best.length && button("Show more", more),
      link(address("documents", null, { topic: id }), "All that are mainly about it"),
      downloadButton("best-documents", save),
    ];
    refill(holder, (await evidence(shown)).map(evidenceCard), h("div", { class: "more" }, footer));
  };
  await update();
  return section("Best documents", best.length ? holder : note("No document has much of this topic."));
}
