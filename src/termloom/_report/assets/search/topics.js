// Searching the topics: by their names and leading phrases, and then by any other word that they hold much of.

import { NameSearch } from "./names.js";

export class TopicSearch {
  // `words` have a `term` and a `topic_id`, with the most used first. `namesOf` gives a topic's own names.
  constructor(topics, namesOf, words, looseKey) {
    this.byId = new Map(topics.map((topic) => [topic.topic_id, topic]));
    this.names = new NameSearch(topics, namesOf, looseKey);
    this.words = new NameSearch(words, (word) => word.term, looseKey);
  }

  // As for a `NameSearch`. A topic that one of its other words found has that word as `foundBy`.
  findApart(query) {
    if (!query.trim()) return this.names.findApart(query);
    const [named, words, seen] = [this.names.findApart(query), this.words.findApart(query), new Set()];
    const isNew = ({ topic_id: id }) => !seen.has(id) && seen.add(id);
    const topicOf = (word) => ({ ...this.byId.get(word.topic_id), foundBy: word.term });
    const exact = [...named.exact.filter(isNew), ...words.exact.filter(isNew).map(topicOf)];
    // Among so many words, nearly every topic has one that is somewhat like the query.
    const similar = [...named.similar.filter(isNew), ...(exact.length ? [] : words.similar).filter(isNew).map(topicOf)];
    return { exact, similar };
  }

  find(query) {
    return Object.values(this.findApart(query)).flat();
  }
}
