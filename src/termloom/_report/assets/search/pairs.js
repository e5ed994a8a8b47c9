// Reading the index of pairs of words, which _query/index.py makes and explains.

export const pairNumber = (first, second, secondWords) => first * secondWords + (second % secondWords);

// What a document must have for a reading to be in it: a pair from each of these lists of ranges.
//
// A reading has, for each of its words, the places in the vocabulary that will do. `codes` has the `first` and `last`
// code of each of those, which differ for a word that joins the parts of a compound.
export function rangesOf(reading, codes, secondWords) {
  const distinct = (places, end) => [...new Set(places.map((at) => codes[end][at]))];
  if (reading.length === 1) {
    return [distinct(reading[0], "first").map((code) => [code * secondWords, (code + 1) * secondWords - 1])];
  }
  return reading.slice(1).map((places, before) => {
    const pairs = distinct(reading[before], "last").flatMap((first) =>
      distinct(places, "first").map((second) => pairNumber(first, second, secondWords)),
    );
    return pairs.map((pair) => [pair, pair]);
  });
}

// Sets `has` for each document with a pair from `low` to `high`, in one part. Its pairs and documents come as steps.
export function documentsInRange(part, low, high, has) {
  let pair = 0;
  for (let at = 0; at < part.pair.length && pair <= high; at++) {
    pair += part.pair[at];
    if (pair < low || pair > high) continue;
    let number = 0;
    for (const step of part.steps[at]) {
      number += step;
      has[number] = 1;
    }
  }
}
