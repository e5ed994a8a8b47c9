// Edits, as the edits file states them, taken one at a time.
//
// An entry is {kind, value} for an item of a list, or {kind, name, value} for a line of a table. A change is an entry
// that may also have `remove`. The server applies changes in the same way, in _serve/changes.py.

const isNamed = (entry) => "name" in entry;

function canonical(value) {
  const isTable = typeof value === "object" && !Array.isArray(value);
  return JSON.stringify(isTable ? Object.entries(value).sort() : value);
}

// What two changes share if the later replaces the earlier.
export const entryId = (entry) => `${entry.kind} ${canonical(isNamed(entry) ? entry.name : entry.value)}`;

export const sameEntry = (one, other) =>
  entryId(one) === entryId(other) && (!isNamed(one) || one.value === other.value);

export function entriesOf(edits) {
  return Object.entries(edits).flatMap(([kind, stated]) =>
    Array.isArray(stated)
      ? stated.map((value) => ({ kind, value }))
      : Object.entries(stated).map(([name, value]) => ({ kind, name, value })),
  );
}

export function withChanges(entries, changes) {
  const byId = new Map(entries.map((entry) => [entryId(entry), entry]));
  for (const { remove, ...entry } of changes) {
    if (remove) byId.delete(entryId(entry));
    else byId.set(entryId(entry), entry);
  }
  return [...byId.values()];
}

export const removal = (entry) => ({ ...entry, remove: true });

// The changes that bring `entries` back after `changes`.
export function reversal(entries, changes) {
  return changes.map((change) => entries.find((entry) => entryId(entry) === entryId(change)) ?? removal(change));
}

// Every `entry` with its `state`: "in effect", "waiting", or "undone" but still in effect. A waiting one may replace
// an `earlier` one.
export function editStates(inEffect, wanted) {
  const [effective, kept] = [new Map(inEffect.map((entry) => [entryId(entry), entry])), new Set(wanted.map(entryId))];
  const rows = wanted.map((entry) => {
    const earlier = effective.get(entryId(entry));
    return { entry, earlier, state: earlier && sameEntry(earlier, entry) ? "in effect" : "waiting" };
  });
  const undone = inEffect.filter((entry) => !kept.has(entryId(entry))).map((entry) => ({ entry, state: "undone" }));
  return [...rows, ...undone];
}

export function inWords({ kind, name, value }) {
  const quote = (text) => `“${text}”`;
  const merged = () => `${value.slice(1).map(quote).join(" and ")} into ${quote(value[0])}`;
  const sentences = {
    reject: () => `Reject ${quote(value)}`,
    merge: () => `Merge ${merged()}`,
    not_synonyms: () => `${value.map(quote).join(" and ")} are not synonyms`,
    not_abbreviations: () => `${value} is not an abbreviation`,
    split: () => `Make ${quote(value)} a term of its own`,
    rename: () => `Rename ${quote(name)} as ${quote(value)}`,
    kinds: () => (value ? `Class ${quote(name)} as ${value}` : `Give ${quote(name)} no kind`),
    concepts: () => (value ? `Put ${quote(name)} in the concept ${quote(value)}` : `Put ${quote(name)} in no concept`),
    acronyms: () => (value ? `${name} always means ${quote(value)}` : `Leave ${name} unresolved everywhere`),
    senses: () => {
      const uses = `${value.acronym}, where it was ${value.was ? quote(value.was) : "unresolved"},`;
      return `${uses} ${value.means ? `means ${quote(value.means)}` : "stays unresolved"}`;
    },
    topics: () => `Name the topic of ${value.tokens.slice(0, 3).join(", ")} ${quote(value.name)}`,
    hide_topics: () => `Hide the topic ${quote(value)}`,
    merge_topics: () => `Merge the topic ${merged()}`,
  };
  return sentences[kind]?.() ?? `${kind}: ${JSON.stringify(name === undefined ? value : [name, value])}`;
}

// The phrases by which an entry names its terms.
export function phrasesOf({ kind, name, value }) {
  if (kind === "rename") return [name, value];
  if (kind === "kinds" || kind === "concepts") return [name];
  return ["reject", "merge", "not_synonyms", "split"].includes(kind) ? [value].flat() : [];
}
