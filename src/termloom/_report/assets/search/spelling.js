// Which written words a typed word stands for: any case, accent, number or British spelling, and perhaps a typo.

export const LETTER = "[\\p{L}\\p{N}\\p{M}]";
export const HYPHEN = "[-‐‑–]";
export const WORD = new RegExp(`${LETTER}+`, "gu");
const COMPOUND = new RegExp(`${LETTER}+(?:${HYPHEN}${LETTER}+)*`, "gu"); // as in _query/index.py
const POSSESSIVE = /['’]s\b/g;
const ANY_HYPHEN = new RegExp(HYPHEN);
const [SHORTEST_TYPO, SHORTEST_TYPO_IN_PHRASE, SHORTEST_DOUBLE_TYPO] = [5, 4, 10];
const [SHORTEST_PART, MOST_GUESSES] = [4, 30];
const [RAREST_WORD, TYPO_RATIO] = [2, 8];

const unaccented = (word) => (/^[ -~]*$/.test(word) ? word : word.normalize("NFKD").replace(/\p{M}/gu, ""));

// Makes the function that takes a word in lower case and gives its loose key, which all its spellings share.
// Each of the `alternations` is a pattern for a British spelling, and the American letters that replace it.
export function looseKeyFor(alternations) {
  const patterns = alternations.map(([british, american]) => [new RegExp(british, "g"), american]);
  const known = new Map();
  return (word) => {
    if (!known.has(word)) {
      let key = unaccented(word);
      if (key.length > 3) key = key.replace(/(?<=..)ies$/, "y").replace(/(?<=ss|x|ch|sh)es$|(?<![siu])s$/, "");
      if (key.length > 4) for (const [british, american] of patterns) key = key.replace(british, american);
      known.set(word, key);
    }
    return known.get(word);
  };
}

// The words by which a text is found. One with hyphens gives its parts, and these joined.
export function indexedWords(text) {
  const words = [];
  for (const compound of text.toLowerCase().replace(POSSESSIVE, "").match(COMPOUND) ?? []) {
    if (ANY_HYPHEN.test(compound)) {
      const parts = compound.split(ANY_HYPHEN);
      words.push(...parts, ...parts.slice(1).map((part, at) => parts[at] + part), parts.join(""));
    } else words.push(compound);
  }
  return words;
}

export const typedWords = (query) => query.toLowerCase().replace(POSSESSIVE, "").match(WORD) ?? [];

// Quotes ask for the words as they are typed, and for nothing like them.
export const isQuoted = (query) => /^\s*["“„].*["”“]\s*$/s.test(query);

// The query's one word, if that is short and in capitals. Its case then matters: AIDS is not "aids".
export function typedAcronym(query) {
  const words = query.match(WORD) ?? [];
  return words.length === 1 && /^\p{Lu}[\p{Lu}\p{N}]{1,5}$/u.test(words[0]) ? words[0] : null;
}

// Whether some text that a search found is the query itself, apart from case, spaces and hyphens.
export function isAsTyped(text, query) {
  const acronym = typedAcronym(query);
  return acronym ? text.match(WORD).join("") === acronym : typedWords(text).join("") === typedWords(query).join("");
}

// What the spellings of a phrase share, whatever their spaces and hyphens.
export const phraseKey = (text, looseKey) => looseKey(typedWords(text).map(looseKey).join(""));

// The words as typed, and then with each neighbouring pair joined: "x ray" may be written "xray".
export function readingsOf(query) {
  const words = typedWords(query);
  const joined = words.slice(1).map((word, at) => [...words.slice(0, at), words[at] + word, ...words.slice(at + 2)]);
  return words.length ? [words, ...joined] : [];
}

// Insertions, deletions, substitutions and swaps of neighbours.
function editDistance(one, other) {
  let [older, last] = [[], Array.from({ length: other.length + 1 }, (_, at) => at)];
  for (let i = 1; i <= one.length; i++) {
    const row = [i];
    for (let j = 1; j <= other.length; j++) {
      row[j] = Math.min(last[j] + 1, row[j - 1] + 1, last[j - 1] + (one[i - 1] === other[j - 1] ? 0 : 1));
      if (j > 1 && one[i - 1] === other[j - 2] && one[i - 2] === other[j - 1]) {
        row[j] = Math.min(row[j], older[j - 2] + 1);
      }
    }
    [older, last] = [last, row];
  }
  return last[other.length];
}

// Words in lower case, and how common each is. The methods give places in that list.
export class Vocabulary {
  constructor(words, counts, looseKey) {
    Object.assign(this, { words, counts, looseKey });
  }

  #where(fits) {
    const found = [];
    this.words.forEach((word, at) => {
      if (fits(word)) found.push(at);
    });
    return found;
  }

  #near(key, fits) {
    // Only "oedema", "aetiology", accents and a swap of two letters change a word's first letter.
    const startsAlike = (word) =>
      word[0] === key[0] || word[1] === "e" || word[0] > "z" || (word[0] === key[1] && word[1] === key[0]);
    return this.#where((word) => startsAlike(word) && Math.abs(word.length - key.length) <= 4 && fits(word));
  }

  spellings(word) {
    const key = this.looseKey(word);
    return this.#near(key, (other) => this.looseKey(other) === key);
  }

  // The words that this one may be a slip for. One that is written here at all must be rare, and they far commoner.
  // In a phrase the other words rule out most wrong guesses, so a shorter word is forgiven there.
  corrections(word, inPhrase = false) {
    const key = this.looseKey(word);
    const own = this.spellings(word).reduce((sum, at) => sum + this.counts[at], 0);
    const shortest = own ? SHORTEST_TYPO + 2 : inPhrase ? SHORTEST_TYPO_IN_PHRASE : SHORTEST_TYPO;
    if (word.length < shortest || own > RAREST_WORD || /\d/.test(key)) return [];
    for (const slips of key.length < SHORTEST_DOUBLE_TYPO || own ? [1] : [1, 2]) {
      const isSlip = (one, other) => Math.abs(one.length - other.length) <= slips && editDistance(one, other) === slips;
      const near = (fits) =>
        this.#near(key, (other) => this.looseKey(other) !== key && fits(other)).filter(
          (at) => this.counts[at] >= TYPO_RATIO * own,
        );
      // The letters as typed are tried first, since a slip may look like a plural or a British spelling: "haert".
      const meant = new Set(near((other) => isSlip(word, other)).map((at) => this.looseKey(this.words[at])));
      const isMeant = (other) => (meant.size ? meant.has(other) : key.length >= shortest && isSlip(key, other));
      const found = near((other) => isMeant(this.looseKey(other)));
      if (found.length) return found;
    }
    return [];
  }

  // The longer words that begin with this one.
  completions(word) {
    return this.#where((other) => other !== word && other.startsWith(word));
  }

  // The longer words that hold this one further in, unless it is short. Some scripts put no spaces in.
  holders(word) {
    const anywhere = word.length >= SHORTEST_PART || /[\p{Lo}]/u.test(word);
    return anywhere ? this.#where((other) => other.indexOf(word) > 0) : [];
  }

  // For each word of a query, the commonest words that it may be the start of, or a slip for.
  guesses(query) {
    const words = typedWords(query);
    return words.map((word, place) => {
      const isWritten = this.spellings(word).length > 0;
      if (isQuoted(query) || (isWritten && typedAcronym(query))) return [];
      const mayGoOn = !isWritten || (place === words.length - 1 && word.length >= SHORTEST_PART);
      const found = new Set([...(mayGoOn ? this.completions(word) : []), ...this.corrections(word, words.length > 1)]);
      const guesses = found.size || isWritten || typedAcronym(query) ? [...found] : this.holders(word);
      const others = guesses.filter((at) => this.looseKey(this.words[at]) !== this.looseKey(word));
      return others.sort((a, b) => this.counts[b] - this.counts[a]).slice(0, MOST_GUESSES);
    });
  }
}
