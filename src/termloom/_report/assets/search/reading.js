// Reading through some documents for the lines of a concordance, a few chunks at a time.

import { run, visit } from "../data.js";
import { chunkOfDocument, documentByNumber } from "../notes.js";
import { linesOf } from "./lines.js";

const CHUNKS_TOGETHER = 12;

export class Reading {
  lines = [];
  documents = 0; // that gave a line
  copied = 0; // mentions that were left out
  read = 0;
  stopped = false;
  #visit = visit.number;
  #step = null;

  // `spansIn` finds the spans of a note. `wanted` is as for `linesOf`.
  constructor(numbers, spansIn, wanted) {
    Object.assign(this, { spansIn, wanted });
    this.numbers = wanted.members ? numbers.filter((number) => wanted.members.has(number)) : numbers;
  }

  get isComplete() {
    return this.read === this.numbers.length;
  }

  get isAbandoned() {
    return this.stopped || this.#visit !== visit.number;
  }

  // Reads the next few chunks. Callers who ask at the same time share one step.
  readMore() {
    this.#step ??= this.#readBatch().finally(() => {
      this.#step = null;
    });
    return this.#step;
  }

  async #readBatch() {
    const chunks = new Set();
    let stop = this.read;
    while (stop < this.numbers.length && chunks.add(chunkOfDocument(this.numbers[stop])).size <= CHUNKS_TOGETHER)
      stop++;
    for (const note of await Promise.all(this.numbers.slice(this.read, stop).map(documentByNumber))) {
      const { lines, copied } = linesOf(note, this.spansIn(note), this.wanted, run.bits);
      for (const line of lines) this.lines.push(line);
      if (lines.length) this.documents++;
      this.copied += copied;
    }
    this.read = stop;
  }
}
