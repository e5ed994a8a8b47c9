// The figures by which two groups are compared.

// The two-proportion z score, as in _present/proportions.py. It is 0 where there is nothing to compare.
export function zScore([first, second], [firstSize, secondSize]) {
  const pooled = (first + second) / (firstSize + secondSize);
  const error = Math.sqrt(pooled * (1 - pooled) * (1 / firstSize + 1 / secondSize));
  return error ? (first / firstSize - second / secondSize) / error : 0;
}
