// The topic map. topic_map.py has laid it out.

import { run } from "../data.js";
import { drawn } from "../dom.js";
import { topicName } from "../edits/topic-names.js";
import { topicAddress } from "../links.js";
import { chart, fitted } from "./frame.js";

const NAME_SIZE = 12;

// Two lines, broken at a comma if that is early enough, or else at a space.
function nameLines(name, width) {
  const first = fitted(name, width, NAME_SIZE);
  if (first === name) return [name];
  const cut = first.lastIndexOf(", ") + 1 || first.lastIndexOf(" ");
  if (cut <= 0) return [first];
  return [name.slice(0, cut), fitted(name.slice(cut + 1), width, NAME_SIZE)];
}

export function topicMap() {
  const shape = ({ topic_id: id, left: x, top: y, radius, named }) => {
    const line = (text, at) =>
      drawn("text", { class: "name", x, y: y + radius + 13 * (at + 1), "text-anchor": "middle" }, text);
    return drawn(
      "a",
      { href: topicAddress(id) },
      drawn("title", {}, `${id}. ${topicName(id)}`),
      drawn("circle", { class: "disc", cx: x, cy: y, r: radius }),
      radius >= 8 && drawn("text", { class: "inside", x, y: y + 4, "text-anchor": "middle" }, id),
      named && nameLines(topicName(id), run.map.nameWidth).map(line),
    );
  };
  const { width, height, caption } = run.map;
  const drawing = chart({ name: "topic-map", caption }, [width, height], run.topics.map(shape));
  drawing.classList.add("map");
  return drawing;
}
