// Tables that can be sorted, lengthened and downloaded.
//
// A column has a `title`, and a `value` to sort and save. It shows its `cell`, or else its value in a `format`.
// `kind` is its class. One with no value is for actions, and a `savedOnly` one is not shown. One may be `savedAs`
// a list of other columns.

import { option, setOption } from "./address.js";
import { csvFile } from "./csv.js";
import { download, h } from "./dom.js";
import { isRejected } from "./edits/corrections.js";
import { topicName } from "./edits/topic-names.js";
import { wantedEdits } from "./edits/wanted.js";
import { refill } from "./focus.js";
import { isKnown, percent, whole } from "./format.js";
import { termLink, topicLink } from "./links.js";
import { explanation, meaningOf } from "./measures.js";
import { button, meter, note } from "./widgets.js";

const ALPHABETICAL = new Intl.Collator("en", { numeric: true }).compare;

export const SHORT_LIST = { step: 8 };

export const textColumn = (title, field, kind = "") => ({ title, kind, value: (row) => row[field] });

export function numberColumn(title, field, format = whole, kind = "") {
  const value = typeof field === "function" ? field : (row) => row[field];
  return { title, value, format, kind: `numeric ${kind}` };
}

// A bar is full at `most`.
export function meterColumn(title, field, most = 1, format = percent) {
  const { value } = numberColumn(title, field);
  return { title, value, format, cell: (row) => isKnown(value(row)) && meter(value(row) / most, format(value(row))) };
}

export const actionColumn = (cell) => ({ title: "Edit", kind: "numeric action", cell });

// A rejected term stays in every list until the edit takes effect, so a file must say which those are.
const REJECTED_COLUMN = { title: "Rejected", value: (row) => (isRejected(row.term, wantedEdits()) ? "yes" : null) };
export const TERM_COLUMN = {
  ...textColumn("Term", "term"),
  cell: termLink,
  savedAs: [textColumn("Term", "term"), REJECTED_COLUMN],
};

export function topicColumn(title = "Topic", field = "topic_id") {
  return {
    title,
    value: (row) => row[field] && topicName(row[field]),
    cell: (row) => row[field] && topicLink(row[field]),
  };
}

function cellOf(column, row) {
  if (column.cell) return column.cell(row);
  const value = column.value(row);
  return isKnown(value) && (column.format ? column.format(value) : value);
}

// `headerOf` may give a column's header some attributes and content.
export function table(columns, rows, headerOf = (column) => [{}, column.title]) {
  const shown = columns.filter((column) => column && !column.savedOnly);
  const header = (column) => {
    const [attributes, content] = column.value ? headerOf(column) : [{}, h("span", { class: "unseen" }, column.title)];
    return h("th", { class: column.kind, scope: "col", title: meaningOf(column.title), ...attributes }, content);
  };
  const line = (row) => shown.map((column) => h("td", { class: column.kind }, cellOf(column, row)));
  const lines = rows.map((row) => h("tr", {}, line(row)));
  const head = h("thead", {}, h("tr", {}, shown.map(header)));
  return h("div", { class: "scrolls" }, h("table", {}, head, h("tbody", {}, lines)));
}

// Rows without the value come last, either way.
function sortedBy(rows, column, descending) {
  const keyed = rows.map((row) => [column.value(row), row]);
  const known = keyed.filter(([value]) => isKnown(value));
  const compare = column.format ? (a, b) => a - b : ALPHABETICAL;
  known.sort(([a], [b]) => (descending ? compare(b, a) : compare(a, b)));
  return [...known, ...keyed.filter(([value]) => !isKnown(value))].map(([, row]) => row);
}

export const shownOf = (shown, total) => h("span", { class: "count" }, `${whole(shown)} of ${whole(total)}`);

export const downloadCsv = (name, columns, rows) => download(`${name}.csv`, "text/csv", csvFile(columns, rows));

export const downloadButton = (name, save) =>
  button("Download CSV", save, { class: "quiet", "aria-label": `Download CSV: ${name.replaceAll("-", " ")}` });

// Draws the first items and says how many there are. `name` keeps the number shown in the address.
export function capped(name, items, step, draw, ...footer) {
  const holder = h("div");
  const show = () => {
    const count = Math.min(items.length, Number(option(name)) || step);
    const more = () => {
      setOption(name, count + step);
      show();
    };
    const counts = items.length > step && [
      shownOf(count, items.length),
      count < items.length && button("Show more", more),
    ];
    refill(holder, draw(items.slice(0, count)), h("div", { class: "more" }, counts, footer));
  };
  show();
  return holder;
}

// `name` is that of its file, and of its options in the address. `adjust` may change the sorted rows that are shown.
export function listing(name, allColumns, rows, { step = 50, empty = "There are none.", adjust } = {}) {
  if (!rows?.length && !adjust?.([]).length) return note(empty);
  const [holder, columns, sortOption] = [h("div"), allColumns.filter(Boolean), `${name}-by`];
  const show = () => {
    const descending = option(sortOption).startsWith("-");
    const chosen = columns.find((column) => column.value && column.title === option(sortOption).slice(1));
    const ordered = chosen ? sortedBy(rows, chosen, descending) : rows;
    const headerOf = (column) => {
      const sort = () => {
        const down = column === chosen ? !descending : Boolean(column.format);
        setOption(sortOption, `${down ? "-" : "+"}${column.title}`);
        show();
      };
      const order = column === chosen && (descending ? "descending" : "ascending");
      return [{ "aria-sort": order }, button(column.title, sort)];
    };
    const save = downloadButton(name, () => downloadCsv(name, columns, ordered));
    const help = explanation(columns.filter((column) => !column.savedOnly).map((column) => column.title));
    const draw = (some) => table(columns, some, headerOf);
    refill(holder, capped(name, adjust?.(ordered) ?? ordered, step, draw, save, help));
  };
  show();
  return holder;
}
