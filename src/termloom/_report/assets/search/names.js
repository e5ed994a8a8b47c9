// Searching a list whose rows each go by a few names.

import {
  indexedWords,
  isQuoted,
  phraseKey,
  readingsOf,
  typedAcronym,
  typedWords,
  Vocabulary,
  WORD,
} from "./spelling.js";

// How well a row has a word, best first.
const [TYPED, SPELLED, BEGUN, CORRECTED, INSIDE] = [0, 1, 2, 3, 4];

export class NameSearch {
  #index = null;

  // `namesOf` gives a row's names, parted by bars.
  constructor(rows, namesOf, looseKey) {
    Object.assign(this, { rows, namesOf, looseKey });
  }

  #build() {
    const holders = new Map();
    this.rows.forEach((row, at) => {
      for (const word of indexedWords(this.namesOf(row))) {
        const list = holders.get(word);
        if (!list) holders.set(word, [at]);
        else if (list.at(-1) !== at) list.push(at);
      }
    });
    const lists = [...holders.values()];
    const counts = lists.map((list) => list.length);
    return { lists, vocabulary: new Vocabulary([...holders.keys()], counts, this.looseKey) };
  }

  // By row, how well it has one word of a query. Two words that were joined must be spelled rightly.
  #grades(word, query) {
    const { lists, vocabulary } = this.#index;
    const [grades, typed, acronym] = [new Map(), typedWords(query), typedAcronym(query)];
    const grade = (places, value, fits = () => true) => {
      for (const at of places) for (const row of lists[at]) if (!grades.has(row) && fits(row)) grades.set(row, value);
    };
    const spellings = vocabulary.spellings(word);
    const same = spellings.filter((at) => vocabulary.words[at] === word);
    grade(same, TYPED, (row) => !acronym || this.namesOf(this.rows[row]).match(WORD).includes(acronym));
    if (isQuoted(query)) return grades;
    grade(spellings, SPELLED);
    if (typed.includes(word)) {
      grade(vocabulary.completions(word), BEGUN);
      grade(vocabulary.corrections(word, typed.length > 1), CORRECTED);
      if (!acronym) grade(vocabulary.holders(word), INSIDE);
    }
    return grades;
  }

  // The rows that have every word: the `exact` ones have them as typed, and the `similar` ones do not. Within each
  // grade, the rows that go by just that name come first, then those that have it too, and the rest keep their order.
  // `best` is the first row's grade, by which lists can be compared.
  findApart(query) {
    const readings = readingsOf(query);
    if (!readings.length) return { exact: query.trim() ? [] : this.rows, similar: [] };
    this.#index ??= this.#build();
    const best = new Map();
    for (const words of readings) {
      const grades = words.map((word) => this.#grades(word, query));
      for (const row of grades[0].keys()) {
        const worst = Math.max(...grades.map((some) => some.get(row) ?? Infinity));
        if (worst < (best.get(row) ?? Infinity)) best.set(row, worst);
      }
    }
    const [wanted, size] = [phraseKey(query, this.looseKey), readings[0].join(" ").length];
    const isSame = (name, grade) =>
      grade <= SPELLED ? phraseKey(name, this.looseKey) === wanted : typedWords(name).length === readings[0].length;
    for (const [row, grade] of best) {
      if (grade === INSIDE) continue;
      const names = this.namesOf(this.rows[row]).split("|");
      const place = names.findIndex((name) => Math.abs(name.length - size) <= 4 && isSame(name, grade));
      if (place >= 0) best.set(row, grade - (place === 0 ? 0.75 : 0.5));
    }
    const ranked = [...best].sort((a, b) => a[1] - b[1] || a[0] - b[0]);
    const graded = (fits) => ranked.filter(([, grade]) => fits(grade)).map(([row]) => this.rows[row]);
    return {
      exact: graded((grade) => grade <= TYPED),
      similar: graded((grade) => grade > TYPED),
      best: ranked[0]?.[1],
    };
  }

  find(query) {
    const { exact, similar } = this.findApart(query);
    return similar.length ? [...exact, ...similar] : exact;
  }
}

// For rows with many unlike names: one name must have all the words, and a row ranks as its best name does.
export class SynonymSearch extends NameSearch {
  #names = null;

  findApart(query) {
    if (!query.trim()) return { exact: this.rows, similar: [] };
    if (!this.#names) {
      const named = (row) => Array.from(new Set(this.namesOf(row).split("|")), (name) => ({ row, name }));
      this.#names = new NameSearch(this.rows.flatMap(named), ({ name }) => name, this.looseKey);
    }
    const found = this.#names.findApart(query);
    const [exact, similar] = [found.exact, found.similar].map((names) => new Set(names.map(({ row }) => row)));
    return { ...found, exact: [...exact], similar: [...similar].filter((row) => !exact.has(row)) };
  }
}
