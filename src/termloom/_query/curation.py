"""The user's rejections, merges, names and kinds. Each does what it says, or leaves a warning that says why not."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import dataclass

import polars as pl

from termloom._query.lookup import TermLookup
from termloom._query.term_concepts import concept_named, with_concepts
from termloom._settings.edits import Edits, spelling_key, unmatched
from termloom._terms.keys import term_key

# Takes phrases as `key` and `words`, and gives the keys of those that the notes have.
Occurring = Callable[[pl.DataFrame], set[str]]


@dataclass(frozen=True)
class Curated:
    terms: pl.DataFrame  # the named_terms table
    members: pl.DataFrame
    key_concepts: pl.DataFrame
    rejected_words: set[str]  # plain words of the topic model, as bases
    warnings: list[str]

    def hierarchy(self, broader: pl.DataFrame, variants: pl.DataFrame) -> pl.DataFrame:
        """The dictionary's links between keys, as links between the terms that are left.

        `variants` has the `frequency` of each key's spellings. A term that is commoner than the words that it shares
        with another is a name of its own, as "posterior descending artery" is beside "posterior artery".
        """
        mentions = variants.join(self.members, on="key").group_by("term_id").agg(pl.sum("frequency"))
        ids = self.members.select("key", "term_id").join(mentions, on="term_id", how="left")
        ids = ids.with_columns(pl.col("frequency").fill_null(0))
        others = ids.select(broader_key="key", broader_id="term_id", broader_frequency="frequency")
        links = broader.join(ids, on="key", maintain_order="left").join(others, on="broader_key", maintain_order="left")
        links = links.filter(
            pl.col("term_id") != pl.col("broader_id"), pl.col("frequency") <= pl.col("broader_frequency")
        )
        # "Pulmonary hypertension" holds "hypertension", and is no kind of it.
        things = self.terms.select("term_id", "other_thing")
        concepts = self.terms.select(broader_id="term_id", concept="concept")
        links = links.join(things, "term_id", maintain_order="left").join(concepts, "broader_id", maintain_order="left")
        is_other = pl.col("other_thing") == pl.col("concept")
        links = links.with_columns(relation=pl.when(is_other).then(pl.lit("nested")).otherwise("relation"))
        return links.unique(["term_id", "broader_id"], keep="first", maintain_order=True).sort(
            "term_id", maintain_order=True
        )


def curate(
    lookup: TermLookup,
    edits: Edits,
    unmerged: pl.DataFrame,
    plain_words: Collection[str],
    occurring: Occurring,
    found_concepts: pl.DataFrame,
) -> Curated:
    """Apply the edits to the dictionary's terms. `unmerged` is its table of the splits that undo a merge."""
    curation = _Curation(lookup, edits)
    curation.add_phrases(occurring)
    for phrase in edits.reject:
        curation.reject(phrase, plain_words)
    for phrases in edits.merge:
        curation.merge(phrases, unmerged)
    for phrase, name in edits.rename.items():
        curation.rename(phrase, name)
    for phrase, kind in edits.kinds.items():
        curation.set_kind(phrase, kind)
    for phrase, name in edits.concepts.items():
        curation.set_concept(phrase, name)
    return curation.result(found_concepts)


class _Curation:
    def __init__(self, lookup: TermLookup, edits: Edits) -> None:
        self._lookup, self._edits = lookup, edits
        self._added: dict[str, tuple[str, str]] = {}  # by key: a phrase that is a term only by an edit, and its words
        self._rejected: set[str] = set()
        self._rejected_words: set[str] = set()
        self._joined: dict[str, str] = {}  # by key: the key that it was merged into
        self._merge_names: dict[str, str] = {}
        self._renames: dict[str, str] = {}
        self._kinds: dict[str, str | None] = {}
        self._concepts: dict[str, str | None] = {}
        self._warnings: list[str] = []

    def add_phrases(self, occurring: Occurring) -> None:
        """A phrase that an edit merges, renames or describes becomes a term, however rare, if the notes have it."""
        named = [
            *(phrase for phrases in self._edits.merge for phrase in phrases),
            *self._edits.rename,
            *self._edits.kinds,
            *self._edits.concepts,
        ]
        wanted: dict[str, tuple[str, str]] = {}
        for phrase in named:
            if not self._find(phrase) and (words := self._lookup.words(phrase)):
                wanted.setdefault(term_key(words), (" ".join(phrase.split()), words))
        if wanted:
            found = occurring(pl.DataFrame({"key": list(wanted), "words": [words for _, words in wanted.values()]}))
            self._added = {key: wanted[key] for key in wanted if key in found}

    def reject(self, phrase: str, plain_words: Collection[str]) -> None:
        if not self._find(phrase) and (word := self._lookup.words(phrase)) in plain_words:
            self._rejected_words.add(word)
        elif key := self._one_term(phrase):
            self._rejected.add(key)

    def merge(self, phrases: list[str], unmerged: pl.DataFrame) -> None:
        """The others join the first. A spelling given twice stands for all the terms that have it."""
        times = Counter(map(spelling_key, phrases))
        members: dict[str, str] = {}  # by key: the phrase that named it
        for phrase in phrases:
            alike = self._lookup.by_variant(phrase) if times[spelling_key(phrase)] > 1 else []
            for key in alike or filter(None, [self._one_term(phrase)]):
                members.setdefault(key, phrase)
        if not self._rejected.issuperset(members):  # to reject a merged term is to reject all its members
            for key, phrase in members.items():
                if key in self._rejected:
                    self._warnings.append(f"This is rejected, so it takes no part in its merge: {phrase}.")
        kept = [key for key in members if key not in self._rejected and key not in unmerged["key"]]
        if not kept:
            return
        first, *others = kept
        leader = self._leader(first)
        for key in others:
            if self._leader(key) != leader:
                self._joined[self._leader(key)] = leader
        has_its_name = first in self._added or members[first] in self._edits.rename.values()
        if first == leader and not has_its_name and not self._lookup.is_spelling_of(members[first], first):
            self._merge_names[leader] = " ".join(members[first].split())

    def rename(self, phrase: str, name: str) -> None:
        key = self._one_term(phrase)
        if key in self._rejected:
            self._warnings.append(f"This is rejected, so its new name is unused: {phrase}.")
        elif key and self._leader(key) != key and not self._names_merge(name, key):
            self._warnings.append(f"This is merged into another term, so its new name is unused: {phrase}.")
        elif key:
            earlier = self._renames.get(self._leader(key))
            if earlier not in (None, name.strip()):
                self._warnings.append(f"One term is renamed twice, so the earlier name is unused: {earlier}.")
            self._renames[self._leader(key)] = name.strip()

    def _names_merge(self, name: str, key: str) -> bool:
        """Whether a merge that takes in a key is headed by this name, which is then the whole term's."""
        heads = (phrases[0] for phrases in self._edits.merge if any(key in self._find(one) for one in phrases))
        return spelling_key(name) in map(spelling_key, heads)

    def set_kind(self, phrase: str, kind: str) -> None:
        key = self._one_term(phrase)
        if key in self._rejected:
            self._warnings.append(f"This is rejected, so its kind is unused: {phrase}.")
        elif key:
            self._kinds[self._leader(key)] = kind or None

    def set_concept(self, phrase: str, name: str) -> None:
        key, (concept, warning) = self._one_term(phrase), concept_named(name) if name else (None, None)
        if key in self._rejected:
            self._warnings.append(f"This is rejected, so its concept is unused: {phrase}.")
        elif warning:
            self._warnings.append(warning)
        elif key:
            self._concepts[self._leader(key)] = concept

    def result(self, found_concepts: pl.DataFrame) -> Curated:
        added = [(key, phrase, words, 0.0, 0.0) for key, (phrase, words) in self._added.items()]
        schema = {"key": pl.String, "term": pl.String, "added": pl.String, "score": pl.Float64, "c_value": pl.Float64}
        members = pl.concat([self._lookup.entries, pl.DataFrame(added, schema, orient="row")], how="diagonal")
        leaders = {key: self._leader(key) for key in self._joined}
        members = members.filter(~pl.col("key").is_in(list(self._rejected)))
        members = members.with_columns(leader=pl.col("key").replace(leaders), written="term")
        members = members.with_columns(merged=pl.col("key") != pl.col("leader"))

        # The entries come best first, so a merged term takes the rank of its best member.
        terms = members.group_by("leader", maintain_order=True).agg(
            pl.col("score", "c_value", "in_lexicon").max(),
            pl.col("written", "concept_id", "concept_group", "kind")
            .sort_by("merged", maintain_order=True)
            .drop_nulls()
            .first(),
        )
        terms = terms.rename({"leader": "key"}).with_columns(term_id=pl.int_range(1, pl.len() + 1))
        written = self._named(terms["key"], terms["written"], self._merge_names)
        terms = terms.with_columns(
            kind=pl.col("key").replace_strict(self._kinds, default=pl.col("kind"), return_dtype=pl.String),
            written=written,
            term=self._named(terms["key"], written, self._renames),
        )
        members = members.join(terms.select("term_id", leader="key"), on="leader", maintain_order="left")
        terms, key_concepts = with_concepts(terms, members, found_concepts, self._concepts)
        return Curated(terms, members, key_concepts, self._rejected_words, list(dict.fromkeys(self._warnings)))

    def _named(self, keys: pl.Series, names: pl.Series, wanted: dict[str, str]) -> pl.Series:
        """The terms' `names` with the `wanted` ones by key, but never one name for two. Two terms may swap names."""
        wanted = {key: name for key, name in wanted.items() if key in keys}
        while wanted:
            renamed = keys.replace_strict(wanted, default=names, return_dtype=pl.String)
            spelled = renamed.str.to_lowercase().str.strip_chars().str.replace_all(r"\s+", " ")
            shared = set(keys.filter(spelled.is_duplicated()))
            clashing = [key for key in wanted if key in shared]
            if not clashing:
                return renamed
            refused, own = wanted.pop(clashing[-1]), names.filter(keys == clashing[-1]).item()
            self._warnings.append(
                f"Another term is called {refused}, so {own} keeps its name. To join them, merge them."
            )
        return names

    def _find(self, phrase: str) -> list[str]:
        """The keys that a phrase could mean. It may also be a term's new name, or one that an edit added."""
        if keys := self._lookup.find(phrase):
            return keys
        for old, new in self._edits.rename.items():
            if spelling_key(new) == spelling_key(phrase) and (keys := self._lookup.find(old)):
                return keys
        key = term_key(self._lookup.words(phrase)) if self._added else None
        return [key] if key in self._added else []

    def _one_term(self, phrase: str) -> str | None:
        """The key of the term that a phrase names; or else None, with a warning."""
        keys = self._find(phrase)
        if len(keys) == 1:
            return keys[0]
        if keys:
            names = "; ".join(map(self._lookup.name, keys))
            self._warnings.append(
                f"An edit was left out, since {phrase} could mean several terms. Name one of: {names}."
            )
        else:
            self._warnings.append(unmatched("term", phrase))
        return None

    def _leader(self, key: str) -> str:
        while key in self._joined:
            key = self._joined[key]
        return key
