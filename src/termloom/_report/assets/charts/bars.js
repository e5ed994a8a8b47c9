// Bars on one scale, with their numbers beside them.

import { drawn } from "../dom.js";
import { percent } from "../format.js";
import { numberColumn } from "../lists.js";
import { chart, chartWidth, fitted, textWidth } from "./frame.js";

const [ROW_HEIGHT, KEY_HEIGHT, KEY_LINE, GAP] = [25, 28, 18, 10];
const LONGEST_INTERVAL = 1.6; // times the longest bar; a tiny group's would leave no room for the others
const LABEL_SHARE = 0.38; // of the width
const STACKED_BELOW = 440; // pixels; there, a label stands above its bar

export function intervalText({ low, high }) {
  return high < 0.0005 ? "under 0.1%" : `${percent(low).replace("%", "")}–${percent(high)}`;
}

// What a bar needs of a group's mean share.
export const shareBar = (row) => ({ ...row, value: row.share, text: `${percent(row.share)} (${intervalText(row)})` });

export const SHARE_COLUMNS = [
  numberColumn("Documents", "documents"),
  numberColumn("Mean share", "share", percent),
  {
    title: "95% interval",
    kind: "numeric",
    value: intervalText,
    savedAs: [numberColumn("95% low", "low"), numberColumn("95% high", "high")],
  },
];

// The entries stand side by side while they fit, and then start a new line.
function placedKey(key, width) {
  let [x, y] = [0, 0];
  return key.map(([kind, name]) => {
    const text = fitted(name, width - 17, 12);
    if (x + 17 + textWidth(text, 12) > width) [x, y] = [0, y + KEY_LINE];
    const left = x;
    x += textWidth(text, 12) + 34;
    return { kind, text, left, y };
  });
}

const keyShape = ({ kind, text, left, y }) => [
  drawn("rect", { class: kind, x: left, y: y + 4, width: 12, height: 12, rx: 2 }),
  drawn("text", { class: "tick", x: left + 17, y: y + 14.5 }, text),
];

function intervalShape(from, to, middle, isCut) {
  const end = isCut ? "m-6 -4l6 4l-6 4" : "m0 -3v6";
  return drawn("path", { class: `interval ${isCut ? "cut" : ""}`, d: `M${from} ${middle - 3}v6m0 -3H${to}${end}` });
}

// A row has a `value` and its `text`. It may have a `label` with an `href` and a `suffix` that is never cut, a `kind`,
// a larger `total`, or an interval from `low` to `high`. `about` is as for `chart`, and may have a `key`, a `width`,
// the `labelShare` of that width, and whether labels are `stacked` above their bars.
export function barChart(about, rows) {
  const width = chartWidth(about.width);
  const stacked = about.stacked ?? width < STACKED_BELOW;
  const left = stacked ? 0 : Math.round((about.labelShare ?? LABEL_SHARE) * width);
  const room = width - left - GAP - Math.max(...rows.map((row) => textWidth(row.text, 12)));
  const longest = Math.max(1e-9, ...rows.map((row) => Math.max(row.total ?? 0, row.value)));
  const most = Math.max(longest, ...rows.map((row) => Math.min(row.high ?? 0, LONGEST_INTERVAL * longest)));
  const across = (value) => left + Math.min(value / most, 1) * room;

  const key = placedKey(about.key ?? [], width);
  let top = key.length ? key.at(-1).y + KEY_HEIGHT : 0;
  const shapes = rows.map((row) => {
    const labelTop = top;
    if (stacked && row.label) top += 18;
    const middle = top + (row.kind === "second" ? 4 : ROW_HEIGHT / 2);
    top += ROW_HEIGHT - (row.kind === "second" ? 4 : 0);
    const bar = (value, kind) =>
      drawn("rect", { class: kind, x: left, y: middle - 7, height: 14, width: across(value) - left, rx: 2 });
    const suffix = row.suffix ?? "";
    const label = row.label && fitted(row.label, (stacked ? width : left - GAP) - textWidth(suffix)) + suffix;
    return drawn(
      row.href ? "a" : "g",
      { href: row.href || null },
      label && [drawn("title", {}, row.label), drawn("text", { class: "label", x: 0, y: labelTop + 17 }, label)],
      row.total > 0 && bar(row.total, "total"),
      bar(row.value, row.kind ?? "bar"),
      row.high > 0 && intervalShape(across(row.low), across(row.high), middle, row.high > most),
      drawn("text", { class: "tick", x: width, y: middle + 4, "text-anchor": "end" }, row.text),
    );
  });
  const cut = rows.some((row) => row.high > most) ? " An arrow marks an interval that goes on past the scale." : "";
  const described = { rows, ...about, caption: about.caption + cut };
  return chart(described, [width, top + 2], [key.map(keyShape), shapes]);
}
