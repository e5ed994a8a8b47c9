// A line through points, perhaps with a band for their intervals.

import { drawn } from "../dom.js";
import { chart, chartWidth, textWidth } from "./frame.js";

const MOST_DOTS = 40;

function roundTicks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 4;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * [1, 2, 5, 10].find((factor) => unit * factor >= rough);
  const first = Math.floor(low / step);
  const count = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length: count }, (_, at) => Number(((first + at) * step).toPrecision(10)));
}

// A point has x, y and a label for its x; and perhaps an interval from `low` to `high`, or `marked`. One that is
// `slight` rests on too little to set the scale or join the line. `about` is as for `chart`.
export function lineChart(about, points, format) {
  const [width, height, left, bottom] = [chartWidth(), 220, 50, 26];
  const firm = points.filter((point) => !point.slight);
  const scaled = firm.length ? firm : points.map(({ y }) => ({ y }));
  const least = Math.min(...scaled.map((point) => ("low" in points[0] ? 0 : point.y)));
  const ticks = roundTicks(least, Math.max(...scaled.map((point) => point.high ?? point.y)));
  const span = points.at(-1).x - points[0].x || 1;
  const across = (x) => left + 16 + ((x - points[0].x) / span) * (width - left - 48);
  const up = (y) => height - bottom - ((y - ticks[0]) / (ticks.at(-1) - ticks[0])) * (height - bottom - 12);
  const through = (some, field) => some.map((point) => `${across(point.x)},${up(point[field])}`).join(" ");

  let labelled = -Infinity;
  const label = (point) => {
    if (across(point.x) - labelled < textWidth(point.label, 12) + 24) return null;
    labelled = across(point.x);
    return drawn("text", { class: "tick", x: labelled, y: height - 6, "text-anchor": "middle" }, point.label);
  };
  const isAbove = (point) => point.y > ticks.at(-1);
  const dot = (point) => {
    const [x, title] = [across(point.x), drawn("title", {}, `${point.label}: ${point.text ?? format(point.y)}`)];
    if (isAbove(point)) return drawn("path", { class: "slight above", d: `M${x} 2l5 8h-10z` }, title);
    const kind = point.slight ? "slight" : point.marked ? "marked" : "dot";
    return drawn("circle", { class: kind, cx: x, cy: up(point.y), r: point.marked ? 6 : 3 }, title);
  };
  const grid = (tick) => [
    drawn("path", { class: "grid", d: `M${left} ${up(tick)}H${width}` }),
    drawn("text", { class: "tick", x: left - 8, y: up(tick) + 4, "text-anchor": "end" }, format(tick)),
  ];
  const band = () => `${through(firm, "high")} ${through([...firm].reverse(), "low")}`;
  const shapes = [
    ticks.map(grid),
    "low" in points[0] && drawn("polygon", { class: "band", points: band() }),
    drawn("polyline", { class: "line", points: through(firm, "y") }),
    points.map(label),
    points.filter((point) => point.slight || points.length <= MOST_DOTS).map(dot),
  ];
  const above = points.some(isAbove) ? " A triangle marks one above the scale." : "";
  return chart({ rows: points, ...about, caption: about.caption + above }, [width, height], shapes);
}
