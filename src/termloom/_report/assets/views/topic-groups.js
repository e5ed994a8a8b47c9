// A topic's share in each group, and over time.

import { barChart, intervalText, SHARE_COLUMNS, shareBar } from "../charts/bars.js";
import { lineChart } from "../charts/lines.js";
import { run } from "../data.js";
import { counted, percent, whole } from "../format.js";
import { groupAddress } from "../links.js";
import { capped, textColumn } from "../lists.js";
import { section } from "../widgets.js";

const FEWEST_IN_PERIOD = 5; // documents, as in _export/figures.py
export const MEAN_SHARES = "Mean share of a document, with 95% intervals.";

// Months, quarters and years on one scale, so that a gap in the dates shows as a gap.
function inYears(period) {
  const [, year, quarter, part] = /^(\d+)(?:-(Q?)(\d+))?$/.exec(period);
  return Number(year) + (part ? (part - 1) / (quarter ? 4 : 12) : 0);
}

const isDated = (group) => /^\d/.test(group.value);

function byGroup(id, rows) {
  const bar = (row) => ({
    ...shareBar(row),
    label: row.value,
    suffix: ` (${whole(row.documents)})`,
    href: groupAddress(row),
  });
  const bars = rows.map(bar).sort((a, b) => b.share - a.share);
  const caption = `${MEAN_SHARES} After each group, the documents that its mean rests on.`;
  const about = {
    name: `topic-${id}-groups`,
    caption,
    columns: [textColumn("Group", "label"), ...SHARE_COLUMNS],
    rows: bars,
  };
  return section(
    "By group",
    capped("groups", bars, 12, (some) => barChart(about, some)),
  );
}

function overTime(id, rows, undated) {
  const points = rows.map((row) => ({
    ...row,
    x: inYears(row.value),
    y: row.share,
    label: row.value,
    text: `${percent(row.share)} (${intervalText(row)}), ${counted(row.documents, "document")}`,
    slight: row.documents < FEWEST_IN_PERIOD,
  }));
  const isStray = (point) => run.strayPeriods.includes(point.label);
  const strays = points.filter(isStray).map((point) => `${point.label} (${counted(point.documents, "document")})`);
  const charted = points.filter((point) => !isStray(point));
  const sizes = charted.map((point) => point.documents);
  const sentences = [
    MEAN_SHARES,
    `A period's mean rests on ${whole(Math.min(...sizes))} to ${counted(Math.max(...sizes), "document")}.`,
    strays.length > 0 && `Not drawn, as far from the other dates: ${strays.join(", ")}.`,
    charted.some((point) => point.slight) && `Hollow marks, off the line, have fewer than ${FEWEST_IN_PERIOD}.`,
    undated && `Left out for lack of a date: ${counted(undated.documents, "document")}.`,
    !run.withText && "This copy withholds the smallest periods.",
  ];
  const columns = [textColumn("Period", "label"), ...SHARE_COLUMNS];
  const about = { name: `topic-${id}-time`, caption: sentences.filter(Boolean).join(" "), columns, rows: points };
  return charted.length > 0 && section("Over time", lineChart(about, charted, percent));
}

export function comparisonSections(id, shares) {
  const rows = shares.map((row) => ({ ...run.groups[row.group], ...row }));
  const groups = rows.filter((row) => row.by === "group");
  const periods = rows.filter((row) => row.by === "period" && isDated(row));
  const undated = rows.find((row) => row.by === "period" && !isDated(row));
  return [groups.length > 0 && byGroup(id, groups), periods.length > 0 && overTime(id, periods, undated)];
}
