// Which topic some words stand for, and so which one a waiting name belongs to.

import { run } from "../data.js";
import { waitingEdits } from "./wanted.js";

// The topic that leads with most of the words, if it has half of them. Of equals, the one with the id `preferred`.
export function topicAbout(words, preferred) {
  let [best, most] = [null, 0];
  for (const topic of run.topics) {
    const shared = words.filter((word) => topic.leading.includes(word)).length;
    const score = shared + (topic.topic_id === preferred ? 0.5 : 0);
    if (2 * shared >= words.length && score > most) [best, most] = [topic, score];
  }
  return best;
}

export const waitingName = (id) =>
  waitingEdits("topics").findLast((entry) => topicAbout(entry.value.tokens)?.topic_id === id);

export const topicName = (id) => waitingName(id)?.value.name ?? run.topics[id - 1].title;
