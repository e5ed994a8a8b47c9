import assert from "node:assert/strict";
import { test } from "node:test";
import { commonerIn, pairedShares, zScore } from "../../src/termloom/_report/assets/comparison.js";
import { testCases } from "./helpers.js";

testCases("z-scores", ({ counts, sizes, z }) => assert.equal(Number(zScore(counts, sizes).toFixed(6)), z));

test("each group gets the terms that favour it, clearest first and then by rank", () => {
  const terms = [1, -2, 0, 3, 1].map((z, at) => ({ term_id: at + 1, z }));
  const ids = (side) => commonerIn(side, terms).map((row) => row.term_id);
  assert.deepEqual([ids(0), ids(1)], [[4, 1, 5], [2]]);
});

test("topics are paired with the largest difference first", () => {
  const rows = (...shares) => shares.map((share, at) => ({ topic_id: at + 1, share }));
  const pairs = pairedShares(rows(0.5, 0.1, 0.4), rows(0.3, 0.6, 0.1));
  assert.deepEqual(
    pairs.map((pair) => pair.map((row) => row.topic_id)),
    [
      [2, 2],
      [3, 3],
      [1, 1],
    ],
  );
});
