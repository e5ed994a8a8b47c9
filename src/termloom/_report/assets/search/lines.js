// The lines of a concordance, and the sentences that count them.

import { counted, tidySlice, whole } from "../format.js";
import { sectionAt, statusOf } from "../marks.js";

const CONTEXT = 90; // characters

// The `lines` for those of a note's spans that are wanted. `wanted` may have `flags`, a `section`, and the `members`
// of some groups. A term's figures count a copied passage once, so a mention in a copy is only counted as `copied`.
export function linesOf(note, spans, wanted, bits) {
  const found = { lines: [], copied: 0 };
  const id = wanted.members?.get(note.number) ?? note.id;
  for (const span of spans) {
    const { start, end } = span;
    const [section, { flags, cue }] = [sectionAt(note, start), statusOf(note, span, bits)];
    if (wanted.section && section !== wanted.section) continue;
    if (wanted.flags && !(flags & wanted.flags)) continue;
    if (flags & bits.copied) {
      found.copied++;
      continue;
    }
    const [before, after] = [tidySlice(note.text, start - CONTEXT, start), tidySlice(note.text, end, end + CONTEXT)];
    found.lines.push({ id, start, end, before, text: note.text.slice(start, end), after, section, flags, cue });
  }
  return found;
}

// What a reading has found, when `shown` of its lines are on show. Before it is complete, its `totals` may be known
// already, or else that `allHaveIt` of its documents. A term has mentions, as in its figures. Anything else has uses.
// `asTyped` says that similar uses are counted elsewhere.
export function countText(reading, shown, { isTerm, totals, allHaveIt, asTyped }) {
  const noun = isTerm ? "mention" : "use";
  const { lines, documents, copied, read, numbers } = reading;
  const outOf = (all) => `${whole(shown)} of ${counted(all.lines, noun)}, in ${counted(all.documents, "document")}.`;
  if (reading.isComplete) {
    const found = lines.length
      ? outOf({ lines: lines.length, documents })
      : `There are none${asTyped ? " as typed" : ""}.`;
    return copied ? `${found} Not counted: ${whole(copied)} more in copied passages.` : found;
  }
  if (totals) return outOf(totals);
  if (allHaveIt) return `The first ${counted(shown, noun)}. It is in ${counted(numbers.length, "document")}.`;
  return `${counted(lines.length, noun)} so far, in ${whole(read)} of the ${whole(numbers.length)} documents that may have it.`;
}
