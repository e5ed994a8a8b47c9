// Searching a list whose rows each go by a few names.

import { indexedWords, phraseKey, readingsOf, typedWords, Vocabulary } from "./spelling.js";

const [EXACT, WHOLE, CORRECTED, BEGUN, INSIDE] = [0, 1, 2, 3, 4];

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

  // By row, how well it has one word.
  #grades(word, forgiving) {
    const { lists, vocabulary } = this.#index;
    const grades = new Map();
    const grade = (places, value) => {
      for (const at of places) for (const row of lists[at]) if (!grades.has(row)) grades.set(row, value);
    };
    grade(vocabulary.spellings(word), WHOLE);
    if (forgiving) {
      const longer = vocabulary.extensions(word);
      const begun = longer.filter((at) => vocabulary.words[at].startsWith(word));
      grade(vocabulary.corrections(word), CORRECTED);
      grade(begun, BEGUN);
      grade(longer, INSIDE);
    }
    return grades;
  }

  // The rows that have every word: first those with just that name, then whole words, then the rest, each in order.
  find(query) {
    const readings = readingsOf(query);
    if (!readings.length) return query.trim() ? [] : this.rows;
    this.#index ??= this.#build();
    const best = new Map();
    for (const words of readings) {
      const grades = words.map((word) => this.#grades(word, readings[0].includes(word)));
      for (const row of grades[0].keys()) {
        const worst = Math.max(...grades.map((some) => some.get(row) ?? Infinity));
        if (worst < (best.get(row) ?? Infinity)) best.set(row, worst);
      }
    }
    const [wanted, size] = [phraseKey(query, this.looseKey), query.trim().length];
    const isSame = (name, grade) =>
      grade === WHOLE ? phraseKey(name, this.looseKey) === wanted : typedWords(name).length === readings[0].length;
    for (const [row, grade] of best) {
      if (grade > CORRECTED) continue;
      const names = this.namesOf(this.rows[row]).split("|");
      if (names.some((name) => Math.abs(name.length - size) <= 4 && isSame(name, grade))) {
        best.set(row, grade === WHOLE ? EXACT : grade - 0.5);
      }
    }
    return [...best].sort((a, b) => a[1] - b[1] || a[0] - b[0]).map(([row]) => this.rows[row]);
  }
}
