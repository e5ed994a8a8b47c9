// The figures by which two groups are compared.

// The two-proportion z score, as in _query/groups.py. It is 0 where there is nothing to compare.
export function zScore([first, second], [firstSize, secondSize]) {
  const pooled = (first + second) / (firstSize + secondSize);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / firstSize + 1 / secondSize));
  return error && Number.isFinite(error) ? (first / firstSize - second / secondSize) / error : 0;
}

// The terms whose `z` favours the first group (side 0) or the second (side 1), clearest first. Equals keep their order.
export function commonerIn(side, terms) {
  const sign = side ? -1 : 1;
  return terms.filter((row) => sign * row.z > 0).sort((a, b) => sign * (b.z - a.z));
}

// Each topic's rows from two groups as a pair, with the largest difference in `share` first.
export function pairedShares(first, second) {
  const gap = ([one, other]) => Math.abs(one.share - other.share);
  return first.map((row, at) => [row, second[at]]).sort((a, b) => gap(b) - gap(a));
}
