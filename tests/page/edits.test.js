import assert from "node:assert/strict";
import { test } from "node:test";
import {
  isRejected,
  mergeChanges,
  notAbbreviationChanges,
  renameRefusal,
  senseChanges,
  separableVariants,
  usesOfSense,
} from "../../src/termloom/_report/assets/edits/corrections.js";
import { editStates, entriesOf, reversal, withChanges } from "../../src/termloom/_report/assets/edits/entries.js";
import { looseKey, testCases } from "./helpers.js";

testCases("changes", ({ before, changes, after }) => {
  const entries = withChanges(entriesOf(before), changes);
  assert.deepEqual(entries, entriesOf(after));
  assert.deepEqual(withChanges(entries, changes), entries);
});

test("an edit is in effect, waiting or undone", () => {
  const inEffect = entriesOf({ reject: ["a", "b"], rename: { c: "d" } });
  const rows = editStates(inEffect, entriesOf({ reject: ["a"], rename: { c: "e" } }));
  const found = rows.map(({ entry, state, earlier }) => [entry.value, state, earlier?.value]);
  assert.deepEqual(found, [
    ["a", "in effect", "a"],
    ["e", "waiting", "d"],
    ["b", "undone", undefined],
  ]);
});

const senses = (...pairs) => pairs.map(([was, means]) => ({ kind: "senses", value: { acronym: "MS", was, means } }));

// The edits after the uses that are listed under one sense are given another.
function afterSetting(sense, means, inEffect, wanted = inEffect) {
  const uses = usesOfSense({ acronym: "MS", ...sense }, inEffect, looseKey);
  return withChanges(wanted, senseChanges("MS", uses, means, wanted));
}

test("unresolved uses are named by an empty sense", () => {
  assert.deepEqual(afterSetting({ long_form: null }, "valve", []), senses(["", "valve"]));
});

test("a sense changes for its own uses and for those that an edit brought to it", () => {
  for (const spelling of ["valve", "Valves"]) {
    const after = afterSetting({ long_form: "valve" }, "drug", senses(["nerve", spelling]));
    assert.deepEqual(after, senses(["nerve", "drug"], ["valve", "drug"]));
  }
});

test("a sense with no uses of its own gets no edit that would match nothing", () => {
  const sense = { long_form: "valve", unedited_frequency: 0 };
  assert.deepEqual(afterSetting(sense, "drug", senses(["nerve", "valve"])), senses(["nerve", "drug"]));
  assert.deepEqual(afterSetting(sense, "nerve", senses(["nerve", "valve"])), []);
});

test("uses that are listed under another sense stay as they are", () => {
  const swapped = senses(["valve", "nerve"], ["nerve", "valve"]);
  assert.deepEqual(
    afterSetting({ long_form: "valve" }, "drug", swapped),
    senses(["valve", "nerve"], ["nerve", "drug"]),
  );
  const waiting = senses(["nerve", "valve"]);
  assert.deepEqual(
    afterSetting({ long_form: "valve" }, "drug", [], waiting),
    senses(["nerve", "valve"], ["valve", "drug"]),
  );
});

test("a waiting sense is replaced, or taken back", () => {
  const waiting = senses(["valve", "nerve"]);
  assert.deepEqual(afterSetting({ long_form: "valve" }, "drug", [], waiting), senses(["valve", "drug"]));
  assert.deepEqual(afterSetting({ long_form: "valve" }, "valve", [], waiting), []);
});

test("a sense for every use replaces those for some", () => {
  const wanted = senses(["valve", "nerve"]);
  assert.deepEqual(
    withChanges(wanted, senseChanges("MS", null, "drug", wanted)),
    entriesOf({ acronyms: { MS: "drug" } }),
  );
});

test("a word has senses or is no abbreviation, but never both", () => {
  const wanted = senses(["valve", "nerve"]);
  const asWord = withChanges(wanted, notAbbreviationChanges("MS", wanted));
  assert.deepEqual(asWord, entriesOf({ not_abbreviations: ["MS"] }));
  assert.deepEqual(afterSetting({ long_form: "valve" }, "drug", [], asWord), entriesOf({ acronyms: { MS: "drug" } }));
});

test("a rejected term is known under its new name", () => {
  const wanted = entriesOf({ reject: ["gout"], rename: { gout: "podagra", rash: "red skin" } });
  assert.deepEqual([isRejected("podagra", wanted), isRejected("red skin", wanted)], [true, false]);
});

const [gout, rash] = [{ written: "gout" }, { written: "rash" }];

test("a term cannot take a name that another has, or is about to have", () => {
  assert.match(renameRefusal(gout, "Rash", [rash], []), /Another term/);
  assert.match(renameRefusal(gout, "Red  skin", [], entriesOf({ rename: { rash: "red skin" } })), /Another term/);
});

test("a term can take its own name, or one that another is giving up", () => {
  assert.equal(renameRefusal(gout, "Gout", [gout], []), null);
  for (const edits of [{ rename: { rash: "red skin" } }, { reject: ["rash"] }, { merge: [["gout", "rash"]] }]) {
    assert.equal(renameRefusal(gout, "rash", [rash], entriesOf(edits)), null);
  }
});

test("a merge drops the new name of the term that joins, and taking it back restores that", () => {
  const wanted = entriesOf({ rename: { gout: "podagra", rash: "red skin" } });
  const changes = mergeChanges(gout, rash, wanted);
  const merged = withChanges(wanted, changes);
  assert.deepEqual(merged, entriesOf({ rename: { gout: "podagra" }, merge: [["gout", "rash"]] }));
  assert.deepEqual(withChanges(merged, reversal(wanted, changes)), wanted);
});

test("a term's last variant cannot be split off", () => {
  const [short, typo, plural] = [
    { variant: "AF", reason: "acronym" },
    { variant: "atrial fibrilation", reason: "typo" },
    { variant: "atrial fibrillations", reason: "inflection" },
  ];
  assert.deepEqual(separableVariants({ variants: [short, plural] }, []), [short]);
  assert.deepEqual(separableVariants({ variants: [short] }, []), []);
  assert.deepEqual(separableVariants({ variants: [short, typo] }, entriesOf({ split: ["AF"] })), []);
});
