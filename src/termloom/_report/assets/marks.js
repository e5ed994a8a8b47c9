// What is marked in a note: its mentions, concepts, values, abbreviations, sections, scopes and topics. _query/marks.py writes them.
//
// `bits` is the run's table of the bit that stands for each flag.

const SHARE_UNITS = 1_000_000; // as in documents.py
const LEAST_SHOWN_SHARE = 0.02;

// The flags are in Python's order, which is also the order of their cues.
export const FLAG_NAMES = new Map([
  ["negated", "negated"],
  ["uncertain", "uncertain"],
  ["other_person", "someone else's"],
  ["hypothetical", "hypothetical"],
  ["historical", "in the past"],
]);

// Offsets count code points, and JavaScript counts UTF-16 units: each astral character shifts what follows.
function unitsOf(text) {
  const astral = Array.from(text.matchAll(/[\ud800-\udbff]/g), (found, earlier) => found.index - earlier);
  return (offset) => {
    let [low, high] = [0, astral.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (astral[middle] < offset) low = middle + 1;
      else high = middle;
    }
    return offset + low;
  };
}

// One of a note's flat lists as spans. Each has the step from the last start, a length, and then `fields`.
function spansOf(note, list, ...fields) {
  note.spans ??= {};
  if (note.spans[list]) return note.spans[list];
  note.inUnits ??= unitsOf(note.text);
  const [numbers, spans] = [note[list] ?? [], []];
  let start = 0;
  for (let at = 0; at < numbers.length; at += 2 + fields.length) {
    start += numbers[at];
    const span = { start: note.inUnits(start), end: note.inUnits(start + numbers[at + 1]) };
    for (const [place, field] of fields.entries()) span[field] = numbers[at + 2 + place];
    spans.push(span);
  }
  note.spans[list] = spans;
  return spans;
}

// A note's marks are as they were found. Its `edited` list gives those that edits change: the mark's place, its term
// (0 if it is gone), and the bits to flip in its flags.
export function mentionsOf(note) {
  if (note.mentions) return note.mentions;
  const marks = spansOf(note, "marks", "term", "flags");
  for (const [place, term, flipped] of note.edited ?? []) {
    Object.assign(marks[place], { term, flags: marks[place].flags ^ flipped });
  }
  note.mentions = marks.filter((mark) => mark.term);
  return note.mentions;
}

const inReadingOrder = (a, b) => a.start - b.start || b.end - a.end;

// A note's mentions of concepts, nested ones too. Those of a concept that edits have changed come from a list apart.
export function conceptsOf(note) {
  const found = spansOf(note, "concepts", "concept", "flags");
  if (!note.editedConceptIds) return found;
  const kept = found.filter((span) => !note.editedConceptIds.includes(span.concept));
  return [...kept, ...spansOf(note, "editedConcepts", "concept", "flags")].sort(inReadingOrder);
}

// The mentions of a set of concepts. Of those that hold each other and read alike, the longest is kept, as in
// _query/search.py.
export function mentionsOfConcepts(note, ids, bits) {
  const reach = new Map();
  return conceptsOf(note).filter((span) => {
    const status = span.flags & ~bits.in_abbreviation;
    return ids.has(span.concept) && span.end > (reach.get(status) ?? 0) && reach.set(status, span.end);
  });
}

// What a reader sees marked: the longest terms, each with any `concept` that stands just there, and between them the
// concepts in words that are no term. A rejected term stays unmarked, as it stays out of the mentions table.
export function shownMentions(note, bits) {
  const placeOf = (span) => `${span.start} ${span.end}`;
  const written = conceptsOf(note).filter((span) => !(span.flags & bits.in_abbreviation));
  const concepts = new Map(written.map((span) => [placeOf(span), span]));
  const shown = mentionsOf(note)
    .filter((mention) => mention.flags & bits.longest)
    .map((mention) => ({ ...mention, concept: concepts.get(placeOf(mention))?.concept }));
  const taken = new Uint8Array(note.text.length);
  for (const mention of shown) taken.fill(1, mention.start, mention.end);
  for (const mark of spansOf(note, "marks", "term", "flags")) concepts.delete(placeOf(mark));
  for (const span of concepts.values()) {
    if (taken.subarray(span.start, span.end).includes(1)) continue;
    taken.fill(1, span.start, span.end);
    shown.push(span);
  }
  return shown.sort(inReadingOrder);
}

// A note's values, each with its `kind`, such as "dose" or "age", its `subject` as written, and its `reading`.
export function valuesOf(note) {
  return spansOf(note, "values", "flags", "from", "to").map(({ from, to, ...span }, at) => ({
    ...span,
    kind: note.valueKinds[at],
    subject: note.text.slice(note.inUnits(from), note.inUnits(to)),
    reading: note.readings[at],
  }));
}

// Both lists in one, with no overlap. A value takes the place of the mentions inside it, and gives way to any other.
export function withValues(mentions, values) {
  const shown = [];
  const isValue = (span) => "reading" in span;
  for (const span of [...values, ...mentions].sort(inReadingOrder)) {
    const last = shown.at(-1);
    if (!last || span.start >= last.end) shown.push(span);
    else if (isValue(last) && !isValue(span) && span.end > last.end) shown[shown.length - 1] = span;
  }
  return shown;
}

export const abbreviationsOf = (note) => spansOf(note, "abbreviations", "sense");

export function sectionAt(note, start) {
  const at = spansOf(note, "sections").findIndex((section) => section.start <= start && start < section.end);
  return note.sectionKinds?.[at] ?? "";
}

// The mention at just this place. An abbreviation shares its place with the terms inside it, which are passed over.
export function mentionAt(note, { start, end }, bits) {
  return mentionsOf(note).find((one) => one.start === start && one.end === end && !(one.flags & bits.in_abbreviation));
}

// The `flags` and `cue` of a span, as `with_flags` gives them in _qualify/scopes.py. A mention keeps its own flags.
//
// A span takes the flag of a scope that it starts in. If the scope is closed, the span must also end in it: so
// "influenza vaccine" makes the influenza hypothetical, but not the vaccine.
export function statusOf(note, span, bits) {
  const scopes = spansOf(note, "scopes", "bit", "closed");
  const holds = (scope) =>
    scope.start <= span.start && span.start < scope.end && (!scope.closed || span.end <= scope.end);
  const cues = [];
  let flags = 0;
  for (const flag of FLAG_NAMES.keys()) {
    const at = scopes.findIndex((scope) => scope.bit === bits[flag] && holds(scope));
    if (at < 0 || !(bits[flag] & (span.flags ?? bits[flag]))) continue;
    flags |= bits[flag];
    cues.push(note.cues[at]);
  }
  if (!(flags & ~bits.historical)) flags |= bits.present;
  return { flags: span.flags ?? flags, cue: cues.join("; ") };
}

export function topicMix(note) {
  const rows = [];
  for (let at = 0; at < note.mix.length; at += 2)
    rows.push({ id: note.mix[at], share: note.mix[at + 1] / SHARE_UNITS });
  return rows.filter((row) => row.share >= LEAST_SHOWN_SHARE);
}
