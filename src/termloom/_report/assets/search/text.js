// Searching the notes' own text. A large report has an index that says which to read; a small one is read through.

import { chunk, lazily, run } from "../data.js";
import { looseKey } from "./catalogue.js";
import { documentsInRange, rangesOf } from "./pairs.js";
import { HYPHEN, indexedWords, isAsTyped, isQuoted, LETTER, readingsOf, typedAcronym, Vocabulary } from "./spelling.js";

const BETWEEN_WORDS = `(?:['’]s)?[^${LETTER.slice(1)}+`;

const distinctNotes = lazily(async () => {
  const chunks = await Promise.all(run.documentStarts.map((first) => chunk(`documents-${first}`)));
  return chunks.flat().filter((note) => !note.repeats);
});

const noteVocabulary = lazily(async () => {
  if (run.withIndex) {
    const { word, documents } = await chunk("written-words");
    return new Vocabulary(word, documents, looseKey);
  }
  const counts = new Map();
  for (const note of await distinctNotes()) {
    for (const word of new Set(indexedWords(note.text))) counts.set(word, (counts.get(word) ?? 0) + 1);
  }
  return new Vocabulary([...counts.keys()], [...counts.values()], looseKey);
});

// A reading has, for each of its words, the places in the vocabulary that will do.
function patternOf(readings, vocabulary) {
  const spelled = (at) => Array.from(vocabulary.words[at]).join(`${HYPHEN}?`);
  const phrase = (reading) => reading.map((places) => `(?:${places.map(spelled).join("|")})`).join(BETWEEN_WORDS);
  return new RegExp(`(?<!${LETTER})(?:${readings.map(phrase).join("|")})(?!${LETTER})`, "giu");
}

async function documentsToRead(readings) {
  if (!run.withIndex) return (await distinctNotes()).map((note) => note.number);
  const [codes, parts] = await Promise.all([chunk("written-words"), chunk("pair-ranges")]);
  const holders = async (ranges) => {
    const has = new Uint8Array(run.documents);
    const mark = async ([low, high], part) => documentsInRange(await chunk(`pairs-${part}`), low, high, has);
    const partsWith = ([low, high]) => parts.part.filter((at) => parts.low[at] <= high && parts.high[at] >= low);
    await Promise.all(ranges.flatMap((range) => partsWith(range).map((part) => mark(range, part))));
    return has;
  };
  const needs = await Promise.all(
    readings.map((one) => Promise.all(rangesOf(one, codes, run.secondWords).map(holders))),
  );
  const numbers = [];
  for (let number = 0; number < run.documents; number++) {
    if (needs.some((all) => all.every((has) => has[number]))) numbers.push(number);
  }
  return numbers;
}

// A source of lines for a concordance: the places where the words of a reading stand together, and which `fits`.
async function sourceOf(candidates, vocabulary, fits) {
  const readings = candidates.filter((reading) => reading.length > 0 && reading.every((places) => places.length > 0));
  const pattern = patternOf(readings, vocabulary);
  const numbers = readings.length ? await documentsToRead(readings) : [];
  const span = (found) => ({ start: found.index, end: found.index + found[0].length });
  const matches = (note) => [...note.text.matchAll(pattern)].filter((found) => fits(found[0]));
  return {
    documents: async () => numbers,
    spansIn: (note) => (note.repeats ? [] : matches(note).map(span)),
    allHaveIt: () => false, // the index also has a word where an abbreviation stands for it
  };
}

// The source of a query's uses as it is typed. Unless it is in quotes, that has another source of `similar` uses: in
// other spellings, or with the words that were `guessed`.
export async function textSource(query) {
  const [vocabulary, readings] = [await noteVocabulary(), readingsOf(query)];
  const spelled = readings.map((words) => words.map((word) => vocabulary.spellings(word)));
  const typed = spelled.map((reading, at) =>
    reading.map((places, word) => places.filter((place) => vocabulary.words[place] === readings[at][word])),
  );
  const guesses = new Map(vocabulary.guesses(query).map((places, at) => [readings[0][at], places]));
  const loose = spelled.map((reading, at) =>
    reading.map((places, word) => [...places, ...(guesses.get(readings[at][word]) ?? [])]),
  );
  const hasOthers = !isQuoted(query) && (typedAcronym(query) || loose.flat(2).length > typed.flat(2).length);
  return {
    ...(await sourceOf(typed, vocabulary, (text) => isAsTyped(text, query))),
    similar: hasOthers && {
      ...(await sourceOf(loose, vocabulary, (text) => !isAsTyped(text, query))),
      guessed: [...guesses.values()].flat().map((at) => vocabulary.words[at]),
    },
  };
}
