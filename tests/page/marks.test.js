import assert from "node:assert/strict";
import { test } from "node:test";
import {
  abbreviationsOf,
  FLAG_NAMES,
  mentionAt,
  mentionsOf,
  sectionAt,
  statusOf,
  topicMix,
} from "../../src/termloom/_report/assets/marks.js";
import { countText, linesOf } from "../../src/termloom/_report/assets/search/lines.js";
import { bits, testCases } from "./helpers.js";

testCases("status", ({ text, scopes, span, flags, cue }) => {
  const numbers = scopes.flatMap(({ start, end, flag, closed }, at) => [
    start - (scopes[at - 1]?.start ?? 0),
    end - start,
    bits[flag],
    Number(closed),
  ]);
  const note = { text, scopes: numbers, cues: scopes.map((scope) => scope.cue) };
  const [start, end] = span.map((offset) => Array.from(text).slice(0, offset).join("").length);
  const status = statusOf(note, { start, end }, bits);
  const found = [...FLAG_NAMES.keys()].filter((flag) => status.flags & bits[flag]);
  assert.deepEqual([found, status.cue], [flags, cue ?? ""]);
  assert.equal(
    Boolean(status.flags & bits.present),
    flags.every((flag) => flag === "historical"),
  );
});

test("a mention keeps its own flags, and takes only their cues", () => {
  const note = { text: "No gout.", scopes: [3, 4, bits.negated, 0], cues: ["No"] };
  const status = (flags) => statusOf(note, { start: 3, end: 7, flags }, bits);
  assert.deepEqual(status(bits.present), { flags: bits.present, cue: "" });
  assert.deepEqual(status(bits.negated | bits.longest), { flags: bits.negated | bits.longest, cue: "No" });
});

test("marks are steps in code points, and spans are in the units of a string", () => {
  const note = { text: "🙂 gout 🙂🙂 rash🙂", marks: [2, 4, 7, 0, 8, 4, 9, bits.negated] };
  const found = mentionsOf(note).map(({ start, end, term, flags }) => [note.text.slice(start, end), term, flags]);
  assert.deepEqual(found, [
    ["gout", 7, 0],
    ["rash", 9, bits.negated],
  ]);
});

test("a note may lack any of its lists", () => {
  const note = { text: "Well.", marks: null };
  assert.deepEqual([mentionsOf(note), abbreviationsOf(note), sectionAt(note, 0)], [[], [], ""]);
});

test("a place is in the section that it starts in", () => {
  const note = { text: "Seen. PLAN: rest.", sections: [6, 11], sectionKinds: ["plan"] };
  assert.deepEqual(
    [5, 6, 16, 17].map((start) => sectionAt(note, start)),
    ["", "plan", "plan", ""],
  );
});

test("the mention at an abbreviation is its own, and not that of a term inside it", () => {
  const note = { text: "Has CHF.", marks: [4, 3, 1, bits.in_abbreviation, 0, 3, 2, bits.longest] };
  assert.equal(mentionAt(note, { start: 4, end: 7 }, bits).term, 2);
  assert.equal(mentionAt(note, { start: 4, end: 6 }, bits), undefined);
});

test("a note's mix leaves out slivers", () => {
  assert.deepEqual(topicMix({ mix: [3, 900_000, 1, 2_000] }), [{ id: 3, share: 0.9 }]);
});

test("a mention in a copied passage gives no line, and is counted apart if it is wanted", () => {
  const note = { id: "a", text: "Gout. No gout.", marks: [0, 4, 1, bits.present | bits.copied, 9, 4, 1, bits.negated] };
  const found = (wanted) => {
    const { lines, copied } = linesOf(note, mentionsOf(note), wanted, bits);
    return [lines.map((line) => line.start), copied];
  };
  assert.deepEqual(found({}), [[9], 1]);
  assert.deepEqual(found({ flags: bits.negated }), [[9], 0]);
  assert.deepEqual(found({ flags: bits.present }), [[], 1]);
});

test("a term's count is that of its figures, before and after all is read", () => {
  const counting = { isTerm: true, totals: { lines: 20, documents: 12 } };
  const reading = { lines: Array(20), documents: 12, copied: 3, read: 13, numbers: Array(14) };
  assert.equal(countText(reading, 15, counting), "15 of 20 mentions, in 12 documents.");
  assert.equal(
    countText({ ...reading, isComplete: true }, 15, counting),
    "15 of 20 mentions, in 12 documents. Not counted: 3 more in copied passages.",
  );
  assert.equal(countText(reading, 15, {}), "20 uses so far, in 13 of the 14 documents that may have it.");
});
