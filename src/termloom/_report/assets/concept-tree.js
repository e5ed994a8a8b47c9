// Concepts, and what each is a kind of. One may be a kind of several.

// By patients where the run knows them, and otherwise by documents.
export const countOf = (concept) => concept.present_patients ?? concept.present_documents;

export const commonestFirst = (concepts) => concepts.toSorted((a, b) => countOf(b) - countOf(a));

export class ConceptTree {
  #byId;
  #narrower = new Map();

  // A row has its `id`, its key as `concept`, and the ids of those just above it as `broader`.
  constructor(rows) {
    this.rows = rows;
    this.#byId = new Map(rows.map((row) => [row.id, row]));
    for (const row of rows) {
      for (const id of row.broader) {
        if (!this.#narrower.has(id)) this.#narrower.set(id, []);
        this.#narrower.get(id).push(row);
      }
    }
  }

  byId(id) {
    return this.#byId.get(id);
  }

  byKey(key) {
    return this.rows.find((row) => row.concept === key);
  }

  broader(concept) {
    return concept.broader.map((id) => this.byId(id));
  }

  narrower(concept) {
    return commonestFirst(this.#narrower.get(concept.id) ?? []);
  }

  // The ids of a concept and of all below it.
  withNarrower(concept) {
    const ids = new Set([concept.id]);
    for (const id of ids) for (const row of this.#narrower.get(id) ?? []) ids.add(row.id);
    return ids;
  }

  // Those of some concepts that are not just below another of them.
  uppermost(concepts) {
    const ids = new Set(concepts.map((concept) => concept.id));
    return concepts.filter((concept) => !concept.broader.some((id) => ids.has(id)));
  }
}
