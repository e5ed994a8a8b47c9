import assert from "node:assert/strict";
import { test } from "node:test";
import { NameSearch } from "../../src/termloom/_report/assets/search/names.js";
import { documentsInRange, pairNumber, rangesOf } from "../../src/termloom/_report/assets/search/pairs.js";
import { indexedWords, isAsTyped, readingsOf, Vocabulary } from "../../src/termloom/_report/assets/search/spelling.js";
import { TopicSearch } from "../../src/termloom/_report/assets/search/topics.js";
import { looseKey, testCases } from "./helpers.js";

testCases("words", ({ text, words }) => assert.deepEqual([...new Set(indexedWords(text))].sort(), words));

test("a loose key ignores accents, number and British spelling", () => {
  const keys = { ménière: "meniere", arteries: "artery", rashes: "rash", oedema: "edema", tumours: "tumor" };
  for (const [word, key] of Object.entries(keys)) assert.equal(looseKey(word), key);
  for (const word of ["abscess", "sepsis", "virus", "gas", "four"]) assert.equal(looseKey(word), word);
});

test("a query is read as typed, and with each pair of words joined", () => {
  assert.deepEqual(readingsOf("Chest x-ray"), [
    ["chest", "x", "ray"],
    ["chestx", "ray"],
    ["chest", "xray"],
  ]);
  assert.deepEqual(readingsOf("Crohn’s"), [["crohn"]]);
  assert.deepEqual(readingsOf(" (* "), []);
});

const COUNTS = { edema: 5, oedema: 3, warfarin: 40, warfarine: 1, ileum: 30, ilium: 3, rash: 9, fibrillation: 6 };
const vocabulary = new Vocabulary(Object.keys(COUNTS), Object.values(COUNTS), looseKey);
const wordsAt = (places) => places.map((at) => vocabulary.words[at]);

test("a word finds its other spellings, and the words that hold it", () => {
  assert.deepEqual(wordsAt(vocabulary.spellings("edemas")), ["edema", "oedema"]);
  assert.deepEqual(wordsAt(vocabulary.holders("farin")), ["warfarin", "warfarine"]);
  assert.deepEqual(wordsAt(vocabulary.holders("far")), []);
});

test("a typo is forgiven unless the word is short, or is a word of these notes", () => {
  const corrections = {
    wafrarin: ["warfarin"],
    warfarine: ["warfarin"],
    fibrilatoin: ["fibrillation"],
    rosh: [],
    ilium: [],
  };
  for (const [word, found] of Object.entries(corrections))
    assert.deepEqual(wordsAt(vocabulary.corrections(word)), found);
});

test("names are found whole, then as words, then as parts of words", () => {
  const names = ["painful joint", "chest pain", "pain", "chest X-ray|CXR", "myocardial infarction"];
  const search = new NameSearch(names, (name) => name, looseKey);
  assert.deepEqual(search.find("pain"), ["pain", "chest pain", "painful joint"]);
  for (const query of ["chest xray", "cxr", "ray chest"]) assert.deepEqual(search.find(query), ["chest X-ray|CXR"]);
  assert.deepEqual(search.find("infraction"), ["myocardial infarction"]);
  assert.deepEqual([search.find("CT"), search.find("*"), search.find(" ")], [[], [], names]);
});

const searchOf = (...names) => new NameSearch(names, (name) => name, looseKey);

test("names that have the words as typed are kept apart, and quotes find only those", () => {
  const search = searchOf("hearing aid", "visual aids", "towards", "ARDS", "syndrome|AIDS");
  const { exact, similar } = search.findApart("AIDS");
  assert.deepEqual([exact, similar], [["syndrome|AIDS"], ["hearing aid", "visual aids"]]);
  assert.deepEqual(search.find('"aids"'), ["syndrome|AIDS", "visual aids"]);
  assert.deepEqual([search.find("ARDS"), search.find("“hear”")], [["ARDS"], []]);
});

test("text is as typed whatever its case and hyphens, unless the query is an acronym", () => {
  assert.ok(isAsTyped("Chest X-ray", '"chest xray"') && isAsTyped("AIDS", "aids") && isAsTyped("gout", "Gout"));
  assert.ok(!isAsTyped("aids", "AIDS") && !isAsTyped("dysphagia", "dysphasia"));
});

test("a slip is forgiven that looks like an ending or a British spelling, or is in a short word of a phrase", () => {
  const search = searchOf("diabetes", "joint effusion", "chest pain");
  const found = { diabetis: "diabetes", "joent effusion": "joint effusion", "chest pian": "chest pain" };
  for (const [query, name] of Object.entries(found)) assert.deepEqual(search.find(query), [name]);
  assert.deepEqual(search.find("hcest pain"), ["chest pain"]);
});

test("the start of a word finds it, even where that start is a word or near one", () => {
  const words = new Vocabulary(["pneumo", "pneumonia", "pneumonitis"], [9, 50, 3], looseKey);
  assert.deepEqual([words.guesses("pneumon"), words.guesses("pneumo")], [[[1, 0, 2]], [[1, 2]]]);
  assert.deepEqual([words.guesses('"pneumon"'), words.guesses("MONIA"), words.guesses("monia")], [[[]], [[]], [[1]]]);
});

test("a topic is found by its name, and then by its other words", () => {
  const topics = ["heart", "stent, ureter", "skin"].map((name, at) => ({ topic_id: at + 1, name }));
  const words = ["stent", "stent", "consistent"].map((term, at) => ({ topic_id: at + 1, term }));
  const found = new TopicSearch(topics, (topic) => topic.name, words, looseKey).find("stent");
  assert.deepEqual(found, [topics[1], { ...topics[0], foundBy: "stent" }]);
});

testCases("pairs", ({ codes, secondWords, pair }) => assert.equal(pairNumber(...codes, secondWords), pair));

test("a lone word needs any pair that it opens, and a phrase needs each pair in some spelling", () => {
  const codes = { first: [1, 2, 3, 3], last: [1, 2, 4, 3] };
  assert.deepEqual(rangesOf([[1]], codes, 10), [[[20, 29]]]);
  const pairs = rangesOf([[0], [2, 3], [1]], codes, 10).map((ranges) => ranges.map(([low]) => low));
  assert.deepEqual(pairs, [[13], [42, 32]]);
});

test("a part gives the documents of the pairs in a range, and no others", () => {
  const has = new Uint8Array(6);
  documentsInRange({ pair: [10, 2, 1, 7], steps: [[0], [1, 2], [3, 2], [4]] }, 11, 19, has);
  assert.deepEqual([...has], [0, 1, 0, 1, 0, 1]);
});
