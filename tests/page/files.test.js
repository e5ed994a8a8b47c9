import assert from "node:assert/strict";
import { test } from "node:test";
import { csvFile } from "../../src/termloom/_report/assets/csv.js";
import { entriesOf } from "../../src/termloom/_report/assets/edits/entries.js";
import { editsFile, tomlValue } from "../../src/termloom/_report/assets/edits/toml.js";
import { percent, whole } from "../../src/termloom/_report/assets/format.js";

const cell = (value, format) => csvFile([{ title: "A", value: () => value, format }], [{}]).split("\r\n")[1];

test("a CSV file has a byte order mark, and only the columns that have values", () => {
  const columns = [{ title: "Term", value: (row) => row.term }, { title: "Edit" }];
  assert.equal(csvFile(columns, [{ term: 'a "b", c' }]), '\ufeff"Term"\r\n"a ""b"", c"\r\n');
});

test("text that a spreadsheet would run as a formula is made plain", () => {
  for (const text of ["=1+1", " +2", "-ve", "@home", "\tx"]) assert.equal(cell(text), `"'${text}"`);
});

test("numbers are saved as plain numbers, however they are shown", () => {
  assert.deepEqual(
    [cell(12345, whole), cell(0.996, percent), cell(0.0001, percent), cell(-2), cell(0), cell(null)],
    ["12345", "0.996", "0.0001", "-2", "0", ""],
  );
});

test("TOML strings escape quotes and control characters", () => {
  assert.equal(tomlValue(['a "b" \\', "c\n\x7f"]), String.raw`["a \"b\" \\", "c\n\u007f"]`);
});

test("an edits file has its lists above its tables, which would otherwise hold them", () => {
  const edits = { rename: { gout: "podagra" }, senses: [{ acronym: "MS", was: "", means: "x" }], merge: [["a", "b"]] };
  const lines = editsFile(entriesOf(edits)).split("\n").slice(1).filter(Boolean);
  assert.equal(
    lines.join("|"),
    'merge = [|  ["a", "b"],|]|[rename]|"gout" = "podagra"|[[senses]]|acronym = "MS"|was = ""|means = "x"',
  );
});
