// The topic map. _query/topic_layout.py has laid it out, with names and, for a narrow screen, with numbers alone.

import { run } from "../data.js";
import { drawn } from "../dom.js";
import { topicName } from "../edits/topic-names.js";
import { topicAddress } from "../links.js";
import { chart, chartWidth, fitted } from "./frame.js";

const NAME_SIZE = 12;
const LEAST_SCALE = 0.8; // at which the names can still be read

// Two lines, broken at a comma if that is early enough, or else at a space.
function nameLines(name, width) {
  const first = fitted(name, width, NAME_SIZE);
  if (first === name) return [name];
  const cut = first.lastIndexOf(", ") + 1 || first.lastIndexOf(" ");
  if (cut <= 0) return [first];
  return [name.slice(0, cut), fitted(name.slice(cut + 1), width, NAME_SIZE)];
}

export function topicMap() {
  const isNarrow = chartWidth(run.map.wide.width) < LEAST_SCALE * run.map.wide.width;
  const { width, height, caption, discs } = isNarrow ? run.map.narrow : run.map.wide;
  const shape = ({ left: x, top: y, radius, named }, at) => {
    const id = run.topics[at].topic_id;
    const line = (text, row) =>
      drawn("text", { class: "name", x, y: y + radius + 13 * (row + 1), "text-anchor": "middle" }, text);
    return drawn(
      "a",
      { href: topicAddress(id) },
      drawn("title", {}, `${id}. ${topicName(id)}`),
      drawn("circle", { class: "disc", cx: x, cy: y, r: radius }),
      (isNarrow || radius >= 8) && drawn("text", { class: "inside", x, y: y + 4, "text-anchor": "middle" }, id),
      named && nameLines(topicName(id), run.map.nameWidth).map(line),
    );
  };
  const drawing = chart({ name: "topic-map", caption }, [width, height], discs.map(shape));
  drawing.classList.toggle("narrow-map", isNarrow);
  return drawing;
}
