// The distribution of a subject's values, given as a Map from each number to how often it occurs.

const [FEW_BARS, MOST_BARS] = [4, 12];
const TAIL = 0.02; // of the values, at either end; a stray number there must not squeeze all the others into one bar

export const tidyNumber = (number) => `${Number(number.toPrecision(10))}`;

export class Distribution {
  constructor(counts) {
    this.counts = [...counts].sort(([a], [b]) => a - b);
    this.size = this.counts.reduce((sum, [, count]) => sum + count, 0);
  }

  // The value at a place among them all, in rising order.
  #at(place) {
    let passed = 0;
    return this.counts.find(([, count]) => {
      passed += count;
      return passed > place;
    })[0];
  }

  // Between two values it lies in proportion, as it does in R and Polars.
  quantile(share) {
    const place = share * (this.size - 1);
    const [below, above] = [this.#at(Math.floor(place)), this.#at(Math.ceil(place))];
    return below + (above - below) * (place % 1);
  }

  // Each has a `label` and a `count`. A few numbers that recur, as doses do, have a bar each. Others fall in round steps.
  bars() {
    if (this.counts.length <= Math.max(FEW_BARS, Math.min(MOST_BARS, this.size / 2)))
      return this.counts.map(([one, count]) => ({ label: tidyNumber(one), count }));
    let [low, high] = [this.quantile(TAIL), this.quantile(1 - TAIL)];
    if (low === high) [low, high] = [this.quantile(0), this.quantile(1)];
    const least = (high - low) / Math.min(MOST_BARS - 2, FEW_BARS + Math.sqrt(this.size));
    const step = [1, 2, 5, 10].map((one) => one * 10 ** Math.floor(Math.log10(least))).find((one) => one >= least);
    const stepOf = (number) => Math.floor(Number(tidyNumber(number / step))); // 0.3 / 0.1 is just under 3
    const [first, last, edge] = [stepOf(low), stepOf(high), (at) => tidyNumber(at * step)];
    const bars = [{ label: `under ${edge(first)}`, count: 0 }];
    for (let at = first; at <= last; at++) bars.push({ label: `${edge(at)} to under ${edge(at + 1)}`, count: 0 });
    bars.push({ label: `${edge(last + 1)} or more`, count: 0 });
    for (const [one, count] of this.counts)
      bars[Math.min(Math.max(stepOf(one) - first, -1) + 1, bars.length - 1)].count += count;
    return bars.filter((bar, at) => bar.count > 0 || (at > 0 && at < bars.length - 1));
  }
}

// The series that have the same `name`, `attribute` and `unit`, each joined into one `distribution`.
export function joinedSeries(series) {
  const joined = new Map();
  for (const { numbers, counts, ...about } of series) {
    const id = JSON.stringify([about.name, about.attribute, about.unit]);
    if (!joined.has(id)) joined.set(id, { ...about, tally: new Map() });
    const { tally } = joined.get(id);
    for (const [at, number] of numbers.entries()) tally.set(number, (tally.get(number) ?? 0) + counts[at]);
  }
  return Array.from(joined.values(), ({ tally, ...about }) => ({ ...about, distribution: new Distribution(tally) }));
}
