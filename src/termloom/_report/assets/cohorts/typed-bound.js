// Reading a criterion that is typed as a protocol writes it, such as "BMI > 30" or "EF below 40%".

const BOUND_SIGNS = {
  at_least: ">=|≥|\\bat least",
  at_most: "<=|≤|\\bat most",
  above: ">|\\b(?:above|over|(?:more|greater) than)",
  below: "<|\\b(?:below|under|less than)",
};
const BOUND_AMOUNT = String.raw`(-?\d*\.?\d+)\s*((?:[\p{L}%°]|/\p{L})\S*)?`;

// Gives what is measured, the `bound` as a cohort file states it, and that bound in `words`; or else null.
export function typedBound(typed) {
  for (const [key, signs] of Object.entries(BOUND_SIGNS)) {
    const found = new RegExp(`^(.+?)\\s*(?:${signs})\\s*${BOUND_AMOUNT}$`, "iu").exec(typed);
    if (!found) continue;
    const [, measured, number, unit] = found;
    const words = [key.replace("_", " "), number, unit].filter(Boolean).join(" ");
    return { measured, bound: { [key]: Number(number), ...(unit && { unit }) }, words };
  }
  return null;
}
