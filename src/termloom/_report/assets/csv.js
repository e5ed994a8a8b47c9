// Writing a list as a file that a spreadsheet opens rightly.

import { isKnown } from "./format.js";

const BYTE_ORDER_MARK = "\ufeff"; // without it, Excel does not read UTF-8
const DECIMALS = 6;
const FORMULA = /^(?!-\d+(\.\d+)?$)(\s*[=+\-@]|[\t\r])/;

function csvCell(value) {
  if (!isKnown(value)) return "";
  if (typeof value === "number") return `${Number(value.toFixed(DECIMALS))}`;
  return `"${(FORMULA.test(value) ? `'${value}` : `${value}`).replaceAll('"', '""')}"`;
}

// The columns that have a `value`, as in lists.js. Numbers are saved unformatted, so a share runs from 0 to 1.
export function csvFile(columns, rows) {
  const saved = columns.flatMap((column) => column.savedAs ?? column).filter((column) => column.value);
  const header = saved.map((column) => csvCell(column.title));
  const lines = rows.map((row) => saved.map((column) => csvCell(column.value(row))).join(","));
  return `${BYTE_ORDER_MARK}${[header.join(","), ...lines].join("\r\n")}\r\n`;
}
