import { readFileSync } from "node:fs";
import { test } from "node:test";
import { FLAG_NAMES } from "../../src/termloom/_report/assets/marks.js";
import { looseKeyFor } from "../../src/termloom/_report/assets/search/spelling.js";

const BIT_NAMES = [...FLAG_NAMES.keys(), "present", "outermost", "longest", "copied", "in_abbreviation"];
export const bits = Object.fromEntries(BIT_NAMES.map((name, place) => [name, 1 << place]));

export const looseKey = looseKeyFor([
  ["(?<![dhjst])oe(?=[a-z])", "e"],
  ["(?<=[a-z]{2})our$", "or"],
]);

// Makes a test of each case in a table that Python also runs.
export function testCases(name, check) {
  const cases = JSON.parse(readFileSync(new URL(`cases/${name}.json`, import.meta.url), "utf-8"));
  for (const one of cases) test(`${name}: ${one.about}`, () => check(one));
}
