// Uses in their contexts: of a term, a sense, or any text.

import { option, setOption } from "../address.js";
import { MissingData, run } from "../data.js";
import { fill, h, pause } from "../dom.js";
import { refill } from "../focus.js";
import { shortened } from "../format.js";
import { documentAddress } from "../links.js";
import { downloadButton, downloadCsv, textColumn } from "../lists.js";
import { FLAG_NAMES } from "../marks.js";
import { flagsIn, membersOf, statusText } from "../notes.js";
import { countText } from "../search/lines.js";
import { Reading } from "../search/reading.js";
import { button, choice, controls, note, section } from "../widgets.js";
import { chosenGroups, groupChoices } from "./narrowing.js";

const LINES = 15;
const READ_UNASKED = 200; // chunks; in a larger report, reading stops when there are enough lines to show
const FIRST_WAIT = 250; // milliseconds, before the view is shown without its lines

const LINE_COLUMNS = [
  textColumn("Document", "id"),
  textColumn("Before", "before"),
  textColumn("Text", "text"),
  textColumn("After", "after"),
  textColumn("Section", "section"),
  { title: "Status", value: (line) => statusText(line.flags) },
  textColumn("Cue", "cue"),
];

export const statusClass = (flags) => flagsIn(flags ?? 0).join(" ");

export const statusWithCue = ({ flags, cue }) => statusText(flags) + (cue && ` (${cue})`);

function concordanceLine(line) {
  const about = [flagsIn(line.flags).length > 0 && statusWithCue(line), line.section].filter(Boolean).join(" · ");
  return h(
    "a",
    { class: "line", href: documentAddress(line.id, { at: line.start, to: line.end }) },
    h("span", { class: "source", title: line.id }, shortened(line.id, 18)),
    h(
      "span",
      { class: "context", dir: "auto" },
      h("span", { class: "before" }, h("span", {}, line.before)),
      h("mark", { class: statusClass(line.flags) }, line.text),
      h("span", { class: "after" }, line.after),
    ),
    h("span", { class: "source about", title: about }, about),
  );
}

// Shows a reading in `holder` as it goes on. The promise ends when there is nothing more to wait for.
async function showReading(holder, reading, counting, name, lengthOption) {
  let toTheEnd = run.documentStarts.length <= READ_UNASKED;
  const wanted = () => Number(option(lengthOption)) || LINES;
  const isEnough = () => reading.isComplete || (!toTheEnd && reading.lines.length >= wanted());
  const draw = () => {
    const shown = reading.lines.slice(0, wanted());
    holder.setAttribute("aria-busy", !isEnough());
    const count = countText(reading, shown.length, counting);
    if (reading.isComplete && !shown.length) return refill(holder, note(count));
    const footer = [
      h("span", { class: "count" }, count, !counting.isTerm && " Copied passages count each time."),
      (shown.length < reading.lines.length || !reading.isComplete) && button("Show more", showMore),
      !reading.isComplete && !toTheEnd && button("Count all", readAll, { class: "quiet" }),
      downloadButton(name, save),
    ];
    refill(holder, h("div", { class: "concordance" }, shown.map(concordanceLine)), h("div", { class: "more" }, footer));
  };
  const readOn = async () => {
    let drawnAt = performance.now();
    while (!isEnough() && !reading.isAbandoned) {
      await reading.readMore();
      if (performance.now() - drawnAt > FIRST_WAIT && !reading.isAbandoned) {
        draw();
        await pause(0);
        drawnAt = performance.now();
      }
    }
    if (!reading.isAbandoned) draw();
  };
  const showMore = () => {
    setOption(lengthOption, wanted() + 3 * LINES);
    return readOn();
  };
  const readAll = () => {
    toTheEnd = true;
    return readOn();
  };
  const save = async () => {
    await readAll();
    if (reading.isComplete) downloadCsv(name, LINE_COLUMNS, reading.lines);
  };
  await readOn();
}

const similarHeading = (guessed) => [
  h("h3", {}, "Other spellings and similar words"),
  note(
    guessed.length > 0 && `Also looking for: ${guessed.join(", ")}. `,
    "Put your words in quotes to leave these out.",
  ),
];

const STATUS_CHOICES = [["", "Any"], ["present", "present"], ...FLAG_NAMES];

// A source gives the `documents` to read for some flags, says whether `allHaveIt`, and finds the `spansIn` a note.
// It may be a promise, and may have a second source of `similar` uses, which are listed and counted apart.
// A `term`'s mentions know their status even in a run that kept no scopes, and whether they are in a copied passage.
export async function concordance(title, name, promisedSource, term = null) {
  const holder = h("div", { "aria-busy": true }, note("Reading…"));
  const similarPart = h("div");
  let [readings, latest] = [[], 0];
  const start = async () => {
    const [request, groups, source] = [++latest, chosenGroups(), await promisedSource];
    const wanted = { flags: run.bits[option("status")] ?? 0, section: option("section") };
    if (groups.length) wanted.members = await membersOf(groups);
    const sources = [source, source.similar].filter(Boolean);
    const numbers = await Promise.all(sources.map((one) => one.documents(wanted.flags)));
    if (request !== latest) return;
    for (const reading of readings) reading.stopped = true;
    readings = sources.map((one, at) => new Reading(numbers[at], one.spansIn, wanted));
    const [reading, similarReading] = readings;
    const isNarrowed = wanted.flags || wanted.section || wanted.members;
    const counting = {
      isTerm: Boolean(term),
      totals: term && !isNarrowed && { lines: term.frequency, documents: term.document_frequency },
      allHaveIt: source.allHaveIt(wanted.flags) && !wanted.section,
    };
    const similarHolder = h("div", { "aria-busy": true }, note("Reading…"));
    fill(similarPart, source.similar && [similarHeading(source.similar.guessed), similarHolder]);
    await showReading(holder, reading, { ...counting, asTyped: Boolean(source.similar) }, name, "lines");
    if (similarReading) await showReading(similarHolder, similarReading, counting, "similar-uses", "similar-lines");
    if (request === latest && similarReading?.isComplete && !similarReading.lines.length) fill(similarPart);
  };
  const update = () => {
    holder.setAttribute("aria-busy", true);
    return start().catch((error) => {
      if (!(error instanceof MissingData)) throw error;
      fill(similarPart);
      refill(holder, note("Some of this report's data is missing. Reload the page."));
    });
  };
  const sections = run.sections.map((kind) => [kind, kind]);
  const menus = [
    groupChoices(update),
    sections.length > 0 && choice("Section", "section", [["", "Any"], ...sections], update),
    choice("Status", "status", STATUS_CHOICES, update),
  ];
  await Promise.race([update(), pause(FIRST_WAIT)]);
  return section(title, controls(menus), holder, similarPart);
}
