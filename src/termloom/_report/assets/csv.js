// Writing a list as a file that a spreadsheet opens rightly.

import { isKnown, whole } from "./format.js";

const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel does not read UTF-8
const FORMULA = /^(?!-\d+(\.\d+)?$)(\s*[=+\-@]|[\t\r])/;

function csvCell(value, format) {
  if (!isKnown(value)) return "";
  if (typeof value === "number") return `${format && format !== whole ? format(value) : value}`;
  return `"${(FORMULA.test(value) ? `'${value}` : `${value}`).replaceAll('"', '""')}"`;
}

// The columns that have a `value`, as in lists.js.
export function csvFile(columns, rows) {
  const saved = columns.filter((column) => column.value);
  const header = saved.map((column) => csvCell(column.title));
  const lines = rows.map((row) => saved.map((column) => csvCell(column.value(row), column.format)).join(","));
  return `${BYTE_ORDER_MARK}${[header.join(","), ...lines].join("\r\n")}\r\n`;
}
