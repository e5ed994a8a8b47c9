import assert from "node:assert/strict";
import { test } from "node:test";
import { ConceptTree } from "../../src/termloom/_report/assets/concept-tree.js";
import { Distribution, joinedSeries } from "../../src/termloom/_report/assets/distribution.js";
import { mentionsOfConcepts, shownMentions, withValues } from "../../src/termloom/_report/assets/marks.js";
import { SynonymSearch } from "../../src/termloom/_report/assets/search/names.js";
import { bits, looseKey } from "./helpers.js";

const textsOf = (note, spans) => spans.map(({ start, end }) => note.text.slice(start, end));
const once = (numbers) => new Distribution(new Map(numbers.map((number) => [number, 1])));

test("a concept under two others is reached from both, once", () => {
  const rows = [[], [1], [1], [2, 3], []].map((broader, at) => ({ id: at + 1, broader, present_documents: at }));
  const tree = new ConceptTree(rows);
  assert.deepEqual([...tree.withNarrower(rows[0])], [1, 2, 3, 4]);
  assert.deepEqual(tree.narrower(rows[0]), [rows[2], rows[1]]);
  assert.deepEqual(tree.uppermost(rows.slice(1)), [rows[1], rows[2], rows[4]]);
});

test("a mention inside a longer one of the same concepts counts only if it reads otherwise", () => {
  const note = (inner) => ({ text: "chest pain", concepts: [0, 10, 2, bits.present, 6, 4, 1, inner] });
  const found = (one, ...ids) => textsOf(one, mentionsOfConcepts(one, new Set(ids), bits));
  assert.deepEqual(found(note(bits.present), 1, 2), ["chest pain"]);
  assert.deepEqual(found(note(bits.present), 1), ["pain"]);
  assert.deepEqual(found(note(bits.negated), 1, 2), ["chest pain", "pain"]);
});

test("concepts are marked between the terms, but not where a term was rejected", () => {
  const note = {
    text: "fever, cough, vomited",
    marks: [0, 5, 7, bits.longest, 7, 5, 8, bits.longest],
    edited: [[1, 0, 0]],
    concepts: [0, 5, 1, 0, 7, 5, 2, 0, 7, 7, 3, 0],
  };
  const shown = shownMentions(note, bits);
  assert.deepEqual(textsOf(note, shown), ["fever", "vomited"]);
  assert.deepEqual([shown[0].term, shown[0].concept, shown[1].concept], [7, 1, 3]);
});

test("a value takes the place of a term inside it, and gives way to one that goes further", () => {
  const [value, inside, across] = [
    { start: 2, end: 8, reading: "5 mg" },
    { start: 2, end: 8 },
    { start: 6, end: 12 },
  ];
  assert.deepEqual(withValues([inside], [value]), [value]);
  assert.deepEqual(withValues([across], [value]), [across]);
});

test("a concept is found only by a name that has all the words", () => {
  const rows = ["heart block|attack of faintness", "infarction|heart attack"];
  assert.deepEqual(new SynonymSearch(rows, (row) => row, looseKey).find("heart attack"), [rows[1]]);
});

test("a stray number does not squeeze the others into one bar, and is still counted", () => {
  const bars = once([...Array.from({ length: 99 }, (_, at) => at / 100), 9000]).bars();
  assert.deepEqual(bars[3], { label: "0.3 to under 0.4", count: 10 });
  assert.deepEqual(bars.at(-1), { label: "1 or more", count: 1 });
  assert.equal(
    bars.reduce((sum, bar) => sum + bar.count, 0),
    100,
  );
});

test("series are joined only where their units are the same", () => {
  const series = (unit, numbers) => ({ name: "weight", attribute: "value", unit, numbers, counts: [1, 1] });
  const joined = joinedSeries([series("kg", [60, 70]), series("lb", [150, 160]), series("kg", [80, 90])]);
  const medians = joined.map(({ unit, distribution }) => `${distribution.quantile(0.5)} ${unit}`);
  assert.deepEqual(medians, ["75 kg", "155 lb"]);
});
