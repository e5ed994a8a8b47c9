// Which written words a typed word stands for: any case, accent, number or British spelling, and perhaps a typo.

export const LETTER = "[\\p{L}\\p{N}\\p{M}]";
export const HYPHEN = "[-‐‑–]";
export const WORD = new RegExp(`${LETTER}+`, "gu");
const COMPOUND = new RegExp(`${LETTER}+(?:${HYPHEN}${LETTER}+)*`, "gu"); // as in _query/index.py
const POSSESSIVE = /['’]s\b/g;
const ANY_HYPHEN = new RegExp(HYPHEN);
const [SHORTEST_TYPO, SHORTEST_DOUBLE_TYPO, SHORTEST_INNER] = [5, 10, 4];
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

  #near(key, fits) {
    const found = [];
    this.words.forEach((word, at) => {
      // Only "oedema", "aetiology" and accents change a word's first letter.
      const startsAlike = word[0] === key[0] || word[1] === "e" || word[0] > "z";
      if (startsAlike && Math.abs(word.length - key.length) <= 4 && fits(this.looseKey(word))) found.push(at);
    });
    return found;
  }

  spellings(word) {
    const key = this.looseKey(word);
    return this.#near(key, (other) => other === key);
  }

  // The words that this one may be a slip for. One that is written here at all must be rare, and they far commoner.
  corrections(word) {
    const key = this.looseKey(word);
    const own = this.spellings(word).reduce((sum, at) => sum + this.counts[at], 0);
    if (key.length < SHORTEST_TYPO + (own ? 2 : 0) || own > RAREST_WORD || /\d/.test(key)) return [];
    for (const slips of key.length < SHORTEST_DOUBLE_TYPO || own ? [1] : [1, 2]) {
      const fits = (other) => Math.abs(other.length - key.length) <= slips && editDistance(key, other) === slips;
      const found = this.#near(key, fits).filter((at) => this.counts[at] >= TYPO_RATIO * own);
      if (found.length) return found;
    }
    return [];
  }

  // The longer words that begin with this one or, unless it is short, hold it. Some scripts put no spaces in.
  extensions(word) {
    const anywhere = word.length >= SHORTEST_INNER || /[\p{Lo}]/u.test(word);
    const found = [];
    this.words.forEach((other, at) => {
      if (anywhere ? other.includes(word) : other.startsWith(word)) found.push(at);
    });
    return found;
  }
}
