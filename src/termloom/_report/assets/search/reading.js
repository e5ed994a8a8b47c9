// Reading through some documents for the lines of a concordance, a few chunks at a time.

import { run, visit } from "../data.js";
import { tidySlice } from "../format.js";
import { sectionAt, statusOf } from "../marks.js";
import { chunkOfDocument, documentByNumber } from "../notes.js";

const CONTEXT = 90; // characters
const CHUNKS_TOGETHER = 12;

export class Reading {
  lines = [];
  documents = 0; // that gave a line
  read = 0;
  stopped = false;
  #visit = visit.number;
  #step = null;

  // `spansIn` finds the spans of a note. `wanted` may have `flags`, a `section`, and the `members` of some groups.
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
      const before = this.lines.length;
      for (const span of this.spansIn(note)) this.#consider(note, span);
      if (this.lines.length > before) this.documents++;
    }
    this.read = stop;
  }

  #consider(note, span) {
    const { start, end } = span;
    const [section, { flags, cue }] = [sectionAt(note, start), statusOf(note, span, run.bits)];
    if (this.wanted.section && section !== this.wanted.section) return;
    if (this.wanted.flags && !(flags & this.wanted.flags)) return;
    const id = this.wanted.members?.get(note.number) ?? note.id;
    const [before, after] = [tidySlice(note.text, start - CONTEXT, start), tidySlice(note.text, end, end + CONTEXT)];
    this.lines.push({ id, start, end, before, text: note.text.slice(start, end), after, section, flags, cue });
  }
}
