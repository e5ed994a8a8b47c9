// Links go by what outlasts a rerun: a term's or concept's key, a document's id, a group's value and a topic's leading words.

import { address, link } from "./address.js";
import { chunk, run } from "./data.js";
import { h } from "./dom.js";
import { topicName } from "./edits/topic-names.js";

const WORDS_IN_ADDRESS = 6;
let termKeys = { keys: [], merged: [] };

// Before any view that links to terms by their ids.
export async function loadKeys() {
  termKeys = await chunk("keys");
}

export function termIdOf(key) {
  const id = termKeys.keys.indexOf(key);
  return id > 0 ? id : termKeys.merged.find(([merged]) => merged === key)?.[1];
}

export const rankOf = (id) => termKeys.ranks[id];

export const termAddress = (id) => id && address("term", termKeys.keys[id]);

export const termLink = (term) => (term.term_id ? link(termAddress(term.term_id), term.term) : term.term);

export const conceptAddress = (concept) => address("concept", concept.concept);

export const conceptLink = (concept) => concept && link(conceptAddress(concept), concept.name);

export const topicWords = (id) => run.topics[id - 1].leading.slice(0, WORDS_IN_ADDRESS).join("|");

export const topicAddress = (id) => address("topic", id, { about: topicWords(id) });

export const topicLink = (id) =>
  h("a", { class: "topic", href: topicAddress(id) }, h("span", { class: "number" }, id), topicName(id));

export const groupAddress = (group) => address(group.by, group.value);

export const groupNamed = (by, value) => run.groups.find((group) => group.by === by && group.value === value);

export const documentAddress = (id, options) => address("document", id, options);

export const senseAddress = (sense, options) =>
  address("acronym", sense.acronym, { sense: sense.long_form ?? "", ...options });
