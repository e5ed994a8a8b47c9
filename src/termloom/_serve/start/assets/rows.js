// The table of the first notes. The columns in use come first, each under what it is used for.

import { LABELS } from "./problem.js";
import { h, tag } from "./shared.js";

const ROLES = ["text_column", "patient_column", "date_column", "group_by", "id_column"];

// A row has `id` and `text` if it could be read as a note. Otherwise it has only its cells.
export function firstRows({ rows, columns, is_table }, used) {
  const rolesOf = (column) => ROLES.filter((role) => [used[role]].flat().includes(column));
  const rank = (column) => ROLES.indexOf(rolesOf(column)[0]) + 1 || ROLES.length + 1;
  const areNotes = "text" in rows[0];
  const shown = columns
    .filter((name) => !(areNotes && used.text_column.includes(name)))
    .sort((a, b) => rank(a) - rank(b))
    .map((name) => ({
      name,
      roles: rolesOf(name),
      cell: (row) => (areNotes && name === used.id_column ? row.id : row.cells[name]),
    }));
  if (areNotes) {
    const text = { name: used.text_column.join(" + "), roles: ["text_column"], cell: (row) => row.text };
    shown.unshift(text, ...(is_table ? [] : [{ name: "File", roles: [], cell: (row) => row.id }]));
  }
  const head = ({ name, roles }) =>
    h(
      "th",
      { scope: "col" },
      name,
      roles.map((role) => tag(LABELS[role], "role")),
    );
  const cell = (row, column) => {
    const text = `${column.cell(row) ?? ""}`;
    const kinds = [text.length > 40 && "long", !column.roles.length && "muted"].filter(Boolean).join(" ");
    return h("td", {}, h("div", { class: kinds, dir: "auto" }, text));
  };
  const line = (row) =>
    h(
      "tr",
      {},
      shown.map((column) => cell(row, column)),
    );
  const table = h("table", {}, h("thead", {}, h("tr", {}, shown.map(head))), h("tbody", {}, rows.map(line)));
  return h("div", { class: "scrolls rows", tabindex: 0, role: "region", "aria-label": "The first notes" }, table);
}
