// The wordings that a criterion counts, leaves out and perhaps misses, each with a switch.

import { h } from "../dom.js";
import { refill } from "../focus.js";
import { counted, shortened, whole } from "../format.js";
import { button } from "../widgets.js";

const WORDING_GROUPS = ["Counted", "Left out", "Perhaps missed"];
const WORDINGS_AT_FIRST = 6;
const EXAMPLE_LENGTH = 180; // characters

const wordingGroup = (row) => (row.counted ? 0 : row.reason.startsWith("perhaps missed") ? 2 : 1);

// A long example is cut where it would still show its wording.
function nearWording({ example, wording }) {
  const at = example.toLowerCase().indexOf(wording.split(" ")[0]);
  const start = at > EXAMPLE_LENGTH / 2 ? example.lastIndexOf(" ", at - EXAMPLE_LENGTH / 3) + 1 : 0;
  return shortened((start ? "…" : "") + example.slice(start), EXAMPLE_LENGTH);
}

// `toggle` gets a wording, and whether it is to count; a value's wordings have none. `show` takes the server's rows.
export function wordingsPanel(toggle, ...footer) {
  const [summary, lists] = [h("summary"), h("div")];
  const [places, opened] = [new Map(), new Set()];
  const line = (row) => {
    const onchange = (event) => toggle(row.wording, event.target.checked);
    const box = h("input", { type: "checkbox", checked: row.counted, "aria-label": `Count ${row.wording}`, onchange });
    return h(
      "li",
      {},
      h(toggle ? "label" : "span", {}, toggle && box, h("span", { dir: "auto" }, row.wording)),
      h("span", { class: "muted small" }, `${counted(row.mentions, "use")} · ${row.reason}`),
      row.example && h("q", { dir: "auto" }, nearWording(row)),
    );
  };
  const show = (rows) => {
    // A row stays where it was first shown, so that a switch can be seen and taken back.
    const placeOf = (row) => places.get(row.wording);
    const isTwice = (row) => rows.some((other) => other !== row && other.wording === row.wording);
    for (const row of rows) if (!placeOf(row)) places.set(row.wording, [wordingGroup(row), places.size]);
    const groups = WORDING_GROUPS.map((title, group) => {
      const own = rows.filter((row) => (isTwice(row) ? wordingGroup(row) : placeOf(row)[0]) === group);
      own.sort((one, other) => placeOf(one)[1] - placeOf(other)[1]);
      const some = opened.has(group) ? own : own.slice(0, WORDINGS_AT_FIRST);
      const showAll = () => opened.add(group) && show(rows);
      const more = some.length < own.length && button(`Show all ${whole(own.length)}`, showAll, { class: "quiet" });
      return own.length > 0 && [h("h4", {}, title), h("ul", {}, some.map(line)), more];
    });
    const size = (title, group) => [rows.filter((row) => wordingGroup(row) === group).length, title.toLowerCase()];
    const sizes = WORDING_GROUPS.map(size).filter(([count], group) => count || !group);
    summary.textContent = `Wordings: ${sizes.map(([count, title]) => `${whole(count)} ${title}`).join(", ")}`;
    refill(lists, groups);
  };
  return Object.assign(h("details", { class: "wordings" }, summary, lists, footer), { show });
}
