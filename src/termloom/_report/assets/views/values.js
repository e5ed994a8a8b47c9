// Measurements and doses: those in one note, and how those of a term or concept are distributed.

import { link, option } from "../address.js";
import { barChart } from "../charts/bars.js";
import { chartWidth, textWidth } from "../charts/frame.js";
import { chunk, run } from "../data.js";
import { joinedSeries, tidyNumber } from "../distribution.js";
import { h } from "../dom.js";
import { refill } from "../focus.js";
import { counted, whole } from "../format.js";
import { documentAddress } from "../links.js";
import { listing, numberColumn, textColumn } from "../lists.js";
import { valuesOf } from "../marks.js";
import { flagsIn, statusText } from "../notes.js";
import { choice, controls, note, section, sideBySide, tag } from "../widgets.js";

const SHOWN_AT_FIRST = 2;

export const valueName = ({ kind, subject }) => (kind === "value" ? subject : subject ? `${kind} of ${subject}` : kind);

export function valuesInNote(source) {
  const place = (row) => [
    link(
      documentAddress(source.id, { at: row.start, to: row.end }),
      row.reading || source.text.slice(row.start, row.end),
    ),
    flagsIn(row.flags).length > 0 && tag(statusText(row.flags)),
  ];
  const columns = [
    { title: "Of", kind: "small", value: valueName },
    { ...textColumn("Read as", "reading"), cell: place },
    { title: "Status", savedOnly: true, value: (row) => statusText(row.flags) },
  ];
  const rows = valuesOf(source);
  return rows.length > 0 && section("Values", listing("values", columns, rows, { step: 10 }));
}

const titleOf = ({ name, attribute, unit }) =>
  `${valueName({ kind: attribute, subject: name })}, ${unit ? `in ${unit}` : "with no unit"}`;

function distributionChart(series, at) {
  const { distribution } = series;
  const [least, lower, median, upper, greatest] = [0, 0.25, 0.5, 0.75, 1].map((share) =>
    tidyNumber(distribution.quantile(share)),
  );
  const spread = `: median ${median}, quartiles ${lower} and ${upper}, from ${least} to ${greatest}`;
  const rows = distribution.bars().map((bar) => ({ ...bar, value: bar.count, text: whole(bar.count) }));
  const longest = rows.map((row) => row.label).sort((a, b) => b.length - a.length)[0];
  const about = {
    name: `values-${at + 1}`,
    caption: `${counted(distribution.size, "value")}${least === greatest ? "" : spread}.`,
    columns: [textColumn(titleOf(series), "label"), numberColumn("Values", "count")],
    stacked: false,
    labelShare: Math.min(0.5, (textWidth(longest) + 24) / chartWidth()),
  };
  return h("div", {}, h("h3", {}, titleOf(series)), barChart(about, rows));
}

// Different subjects and units are never mixed. The largest series are drawn, and a menu has the others.
function distributions(rows) {
  const series = joinedSeries(rows).sort((a, b) => b.distribution.size - a.distribution.size);
  if (!series.length) return null;
  const holder = h("div", { class: "distributions" });
  const update = () => {
    const chosen = series.filter((one) => titleOf(one) === option("values"));
    refill(holder, sideBySide((chosen.length ? chosen : series.slice(0, SHOWN_AT_FIRST)).map(distributionChart)));
  };
  const titles = series.map((one) => [titleOf(one), `${titleOf(one)} (${whole(one.distribution.size)})`]);
  const counting =
    "The patients' own, now or in the past. A patient may have several. " +
    "A range counts as its middle, and a bound such as “under 5” is left out.";
  update();
  return section(
    "Values",
    note(counting),
    series.length > SHOWN_AT_FIRST && controls(choice("Show", "values", [["", "the commonest"], ...titles], update)),
    holder,
  );
}

export async function termValues(term) {
  const ids = [term.term_id, ...(term.merged_ids ?? [])];
  const rows = run.withValues ? (await chunk("values")).filter((row) => ids.includes(row.term)) : [];
  // One term may measure several things, as "blood pressure" does.
  return distributions(rows.map((row) => ({ ...row, name: (row.attribute === "value" && row.name) || term.term })));
}

// Those of the concept, its kinds and its parts. The series of a concept that edits have changed come from a list apart.
export async function conceptValues(concept, tree) {
  if (!run.withValues) return null;
  const edited = "edited-values" in run.versions ? await chunk("edited-values") : { ids: [], series: [] };
  const found = (await chunk("values")).filter((row) => !edited.ids.includes(row.concept));
  const ids = tree.withNarrower(concept);
  return distributions([...found, ...edited.series].filter((row) => ids.has(row.concept) || ids.has(row.whole)));
}
