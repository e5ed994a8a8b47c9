// The topic that each term and word has in one note: the likeliest, given the token and the note's own mix.

import { chunk, lazily, rowsOf, run } from "./data.js";
import { mentionsOf, statusOf, topicMix } from "./marks.js";
import { looseKey } from "./search/catalogue.js";
import { WORD } from "./search/spelling.js";

const topicTokens = lazily(async () => {
  const [affirmed, denied, sizes] = [new Map(), new Map(), []];
  for (const token of rowsOf(await chunk("tokens"))) {
    const identity = token.term_id ?? looseKey(token.term.toLowerCase().split(" ").at(-1));
    const tokens = token.negated ? denied : affirmed;
    if (!tokens.has(identity)) tokens.set(identity, token);
    for (const [at, topic] of token.topic_id.entries()) {
      sizes[topic] = (sizes[topic] ?? 0) + token.frequency * token.share[at];
    }
  }
  return { affirmed, denied, sizes };
});

// Spans in order, each with its `topic` and that topic's `share` of the token's uses. A term's is also a mention.
export async function assignments(note) {
  const { affirmed, denied, sizes } = await topicTokens();
  const shares = new Map(topicMix(note).map((row) => [row.id, row.share]));
  const topicOf = (identity, span) => {
    const isDenied = denied.size > 0 && statusOf(note, span, run.bits).flags & run.bits.negated;
    const token = (isDenied ? denied : affirmed).get(identity);
    let [best, most] = [{}, 0];
    for (const [at, topic] of token?.topic_id.entries() ?? []) {
      const weight = ((shares.get(topic) ?? 0) * token.share[at]) / sizes[topic];
      if (weight > most) [best, most] = [{ topic, share: token.share[at] }, weight];
    }
    return best;
  };

  const [spans, covered] = [[], new Uint8Array(note.text.length)];
  for (const mention of mentionsOf(note)) {
    if (mention.flags & run.bits.in_abbreviation) continue;
    if (covered[mention.start] || !(affirmed.has(mention.term) || denied.has(mention.term))) continue;
    covered.fill(1, mention.start, mention.end);
    spans.push({ ...mention, ...topicOf(mention.term, mention) });
  }
  for (const found of note.text.matchAll(WORD)) {
    const [span, key] = [{ start: found.index, end: found.index + found[0].length }, looseKey(found[0].toLowerCase())];
    const isToken = !covered[span.start] && !covered[span.end - 1] && (affirmed.has(key) || denied.has(key));
    const isHeading = note.text[span.end] === ":";
    if (isToken && !isHeading) spans.push({ ...span, ...topicOf(key, span) });
  }
  return spans.filter((span) => span.topic).sort((a, b) => a.start - b.start);
}
