"""The one decision of what may be shared, which the report without text, the figures and the model all follow.

A source is a patient, where the run knows them, and otherwise a note that is not mostly copied. A repeat is never one.
"""

from __future__ import annotations

import string
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
import polars as pl

from termloom._english.lists import stop_words
from termloom._english.words import COMMON_WORD, fold, lemma, zipf
from termloom._errors import TermloomError
from termloom._query.concepts import concepts_in
from termloom._query.groups import Grouping
from termloom._query.result import Result
from termloom._query.word_evidence import NAME, RARE, Bars, Verdicts, judge_words
from termloom._store.layout import FORMAT, MODEL_STAGES
from termloom._text.analyse import lemmas_of, words_of
from termloom._text.boilerplate import sentences_with
from termloom._text.counts import FirstSources
from termloom._text.tokens import is_word_or_number
from termloom._text.word_uses import vocabulary_of

FLOOR = 5
_NOTES_A_PATIENT = 3  # without patients, a word that we do not know needs this many times the floor in notes
_EVERYDAY_WORD = 4.5  # a Zipf frequency
Phrases = pl.Series | Sequence[str | None]


def floor_of(result: Result, least: int = FLOOR, keeps_rare: bool = False) -> Floor:
    """What may leave a run or a model. With `keeps_rare`, known vocabulary stays however few sources have it."""
    return Floor(result, least) if result.kind == "model" else CountedFloor(result, least, keeps_rare)


class Floor:
    """What may leave a model whose notes are not at hand: known vocabulary, or all if it was held to this floor."""

    def __init__(self, result: Result, least: int, vouched: frozenset[str] = frozenset()) -> None:
        self.result, self.least = result, least
        self._vouched = vouched  # the words that other notes allow

    @property
    def fitted(self) -> Floor:
        """The floor of the notes that the terms and topics were learnt from."""
        return self

    @property
    def keeps_all(self) -> bool:
        return self.least <= self.result.settings.get("floor", 1)

    def clear(self, phrases: Phrases) -> np.ndarray:
        """For each phrase of the notes, whether it may leave. A null may."""
        if self.keeps_all:
            return np.ones(len(phrases), bool)
        cut = (list(filter(is_word_or_number, some)) for some in words_of([phrase or "" for phrase in phrases]))
        return np.array([all(map(self._is_known, some)) and sum(map(str.istitle, some)) < 2 for some in cut], bool)

    def _is_known(self, word: str) -> bool:
        """Nothing shows how the notes used a word, so a general one must be so common that it singles nobody out."""
        if lemma(word) in self._vouched:
            return True
        if vocabulary_of(lemma(word)) == "general" and len(word) > 2:
            return word.islower() and zipf(lemma(word)) >= _EVERYDAY_WORD
        return self._is_harmless(word)

    def harmless(self, phrases: Phrases) -> np.ndarray:
        """The same for what the user wrote, such as a topic's or a group's name, which need not be in the notes."""
        if self.keeps_all:
            return np.ones(len(phrases), bool)
        cut = words_of([(phrase or "").replace("_", " ") for phrase in phrases])
        return np.array([all(map(self._is_harmless, filter(is_word_or_number, some))) for some in cut], bool)

    def _is_harmless(self, word: str) -> bool:
        vocabulary = vocabulary_of(lemma(word))
        if vocabulary == "general":
            return not word[0].isupper() or len(word) <= 2 or zipf(fold(word)) > COMMON_WORD
        return vocabulary == "clinical" or (vocabulary == "short form" and not word.istitle())

    @cached_property
    def allowed_words(self) -> frozenset[str]:
        """The lemmas and bases whose hashes may leave."""
        plain = list(self.result.table("items")["word"].drop_nulls()) if self.result.has("items") else []
        words = sorted(_lemmas_in([*self.result.table("forms")["words"], *plain]))
        return frozenset(pl.Series(words, dtype=pl.String).filter(self.clear(words))) | stop_words()

    @cached_property
    def term_ids(self) -> pl.Series:
        """The terms that may leave."""
        terms = self.result.model.terms
        return terms["term_id"].filter(self.clear(terms["written"]))

    @cached_property
    def long_forms(self) -> pl.Series:
        """The long forms that may leave."""
        long_forms = self.result.table("senses")["long_form"].drop_nulls()
        return long_forms.filter(self.clear(long_forms))

    def common_concepts(self, concepts: pl.Series) -> np.ndarray:
        """For each key of a concept that the topics know, whether it may leave. All are known vocabulary."""
        return np.ones(len(concepts), bool)

    def boilerplate(self, hashes: np.ndarray) -> np.ndarray:
        """Those of some sentences' hashes that may leave. Nothing is known of a sentence without the notes."""
        return hashes[:0]

    def withheld(self) -> pl.DataFrame:
        """Each `word` or term that may not leave, and `why`."""
        terms = self.result.model.terms.filter(~pl.col("term_id").is_in(self.term_ids.implode()))["written"]
        why = np.where(self.clear(terms), RARE, "holds a withheld word or a name")
        return pl.DataFrame({"word": terms, "why": pl.Series(why.tolist(), dtype=pl.String)})


class CountedFloor(Floor):
    """What at least `least` sources of a run have in common, and use as no name."""

    def __init__(self, result: Result, least: int, keeps_rare: bool = False) -> None:
        super().__init__(result, least)
        self._keeps_rare, self._fewest = keeps_rare, 1 if keeps_rare else least
        parts = list(result.parts("documents"))
        column = result.summary["corpus"]["patient_column"]
        self._bars = Bars(self._fewest, least if column else _NOTES_A_PATIENT * least)
        self._grouping = Grouping.of(result.shards)
        source = self._grouping.patients if column else pl.int_range(pl.len(), dtype=pl.UInt32)
        original = pl.col("duplicate_of").is_null()
        if not column:  # a note that is copied forward is still one patient's
            original &= ~pl.lit(result.table("copied_sizes")["mostly"])
        self._sources = pl.concat(parts).select("document_id", source=pl.when(original).then(source))
        starts = accumulate((part.height for part in parts), initial=0)
        self._by_shard = [self._sources.slice(start, part.height) for start, part in zip(starts, parts, strict=False)]

    @cached_property
    def fitted(self) -> Floor:
        if self.result.kind != "apply":
            return self
        if fit := _fitted_run(self.result):
            return CountedFloor(fit, self.least, self._keeps_rare)
        return Floor(self.result, self.least, self.allowed_words)

    @property
    def keeps_all(self) -> bool:
        return self.least == 1

    def clear(self, phrases: Phrases) -> np.ndarray:
        if self.keeps_all:
            return np.ones(len(phrases), bool)
        cut = [list(filter(is_word_or_number, some)) for some in words_of([phrase or "" for phrase in phrases])]
        allowed = self.allowed_words
        clear = [all(fold(word) in allowed or lemma(word) in allowed for word in some) for some in cut]
        return np.array(clear, bool) & self._without_names(cut)

    def harmless(self, phrases: Phrases) -> np.ndarray:
        if self.keeps_all:
            return np.ones(len(phrases), bool)
        return super().harmless(phrases) & self._without_names(words_of([phrase or "" for phrase in phrases]))

    def _is_harmless(self, word: str) -> bool:
        plain = lemma(word)
        # "White" may be a plain word in the notes, and yet name a doctor's group.
        if plain in self.allowed_words and (vocabulary_of(plain) in ("clinical", "general") or not word.istitle()):
            return True
        return plain not in self._names and super()._is_harmless(word)

    def _without_names(self, phrases: list[list[str]]) -> np.ndarray:
        return np.array([self._named_pairs.isdisjoint(pairwise(map(lemma, some))) for some in phrases], bool)

    @cached_property
    def allowed_words(self) -> frozenset[str]:
        allowed = set(self._verdicts.words.filter(pl.col("why").is_null())["lemma"])
        # A short form brings its long form's words into the tables. Where HTN is common, "hypertension" comes from
        # our glossary, and not from the one note that spells it out.
        ours = self.result.table("acronyms").filter(pl.col("long_form").is_in(self._used.implode()), source="glossary")
        allowed |= _lemmas_in(ours["long_form"])
        return _with_bases(self.result, allowed) | stop_words() | {"0", *string.punctuation}

    @cached_property
    def term_ids(self) -> pl.Series:
        if self.keeps_all:
            return self.result.model.terms["term_id"]
        terms = self.result.model.terms.join(self._common(self._sourced("mentions"), "term_id"), on="term_id")
        return terms["term_id"].filter(self.clear(terms["written"]))

    @cached_property
    def long_forms(self) -> pl.Series:
        return self._used.filter(self.clear(self._used))

    def common_concepts(self, concepts: pl.Series) -> np.ndarray:
        if self.keeps_all or concepts.is_null().all():
            return super().common_concepts(concepts)
        return concepts.is_in(self.concepts.implode()).fill_null(True).to_numpy()

    def boilerplate(self, hashes: np.ndarray) -> np.ndarray:
        if not len(hashes):
            return hashes
        parts = []
        for shard, sources in zip(self.result.shards, self._by_shard, strict=True):
            tokens = shard.tagged
            # A sentence's hash has a 0 for every number.
            unsafe = [text[0].isalpha() and text not in self.allowed_words for text in tokens.lemmas]
            found, withheld = sentences_with(tokens, np.array(unsafe, bool)[tokens.type])
            document = tokens.document[np.unique(tokens.sentence, return_index=True)[1]]
            part = pl.DataFrame({"hash": found, "source": sources["source"].gather(document)})
            parts.append(part.filter(np.isin(found, hashes) & ~withheld))
        return hashes[np.isin(hashes, self._common(parts, "hash")["hash"].to_numpy())]

    def withheld(self) -> pl.DataFrame:
        words = self._verdicts.words.filter(~pl.col("lemma").is_in(list(self.allowed_words))).rename({"lemma": "word"})
        return pl.concat([words, super().withheld()]).unique("word", keep="first")

    def variants(self) -> pl.DataFrame:
        """The `term_id` and `folded` spelling of those that are common."""
        folded = pl.when(~pl.col("in_abbreviation")).then("text").str.replace_all(r"\s+", " ").str.to_lowercase()
        return self._common(
            (part.with_columns(folded=folded) for part in self._sourced("mentions")), "term_id", "folded"
        )

    @cached_property
    def concepts(self) -> pl.Series:
        """The concepts that enough sources have, apart from those called by a word that these notes use as a name."""
        shards = zip(self.result.shards, self._by_shard, strict=True)
        having = ((concepts_in(shard), sources["source"]) for shard, sources in shards)
        sourced = (rows.with_columns(sources.gather(rows["document"])) for rows, sources in having)
        common = self.result.table("concepts").join(self._common(sourced, "concept"), on="concept")
        return common["concept"].filter(without_any(common["name"], self._names))

    def groups(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `by` and `value` of the groups that are large enough; and those with each `term_id` common in them."""
        members = self._grouping.members.join(self._grouping.groups["group", "by", "value"], on="group")
        sources = self._sources.with_row_index("number").rename({"source": "patient"}).drop_nulls("patient")
        members = members.drop("patient").join(sources, on="number")
        large = self._common([members.rename({"patient": "source"})], "by", "value")
        mentions = (part.unique(["document_id", "term_id"]) for part in self._sourced("mentions"))
        terms = self._common((part.join(members, on="document_id") for part in mentions), "by", "value", "term_id")
        return large, terms

    @cached_property
    def _used(self) -> pl.Series:
        """The long forms of the senses whose short forms are common."""
        return self._common(self._sourced("acronym_mentions"), "long_form")["long_form"].drop_nulls()

    @cached_property
    def _verdicts(self) -> Verdicts:
        shards = zip(self.result.shards, self._by_shard, strict=True)
        return judge_words(((shard.tagged, sources["source"]) for shard, sources in shards), self._bars)

    @cached_property
    def _names(self) -> frozenset[str]:
        named = self._verdicts.words.filter(why=NAME)["lemma"]
        return frozenset(word for word in named if vocabulary_of(word) != "clinical" and len(word) > 2)

    @cached_property
    def _named_pairs(self) -> frozenset[tuple[str, ...]]:
        """As lemmas and as bases."""
        pairs, speller = self._verdicts.named_pairs, self.result.model.speller
        bases = zip(*(speller.bases(column.to_list()) for column in pairs), strict=True)
        return frozenset([*pairs.rows(), *bases])

    def _sourced(self, table: str) -> Iterator[pl.DataFrame]:
        """A table with a `document_id`, by shard, with each row's `source`."""
        for part, sources in zip(self.result.parts(table), self._by_shard, strict=True):
            rows = part.drop_nulls("term_id") if table == "mentions" else part
            yield rows.drop("source", strict=False).join(sources, on="document_id")

    def _common(self, parts: Iterable[pl.DataFrame], *columns: str) -> pl.DataFrame:
        """The values of `columns` that stand beside enough different ones of `source`."""
        seen = FirstSources(columns, self._fewest)
        for part in parts:
            seen.add(part)
        return seen.rows().group_by(columns).len().filter(pl.col("len") >= self._fewest).select(columns)


def _fitted_run(applied: Result) -> Result | None:
    """The run that an applied run has its model from, if it is still where it was, and as it was."""

    def model_stages(run: Result) -> list[str]:
        return [run.stages[name].path.name for name in MODEL_STAGES if name in run.stages]

    if applied.fitted_run is None:
        return None
    try:
        fit, version = Result.as_written(applied.fitted_run.resolve())
    except (TermloomError, OSError):
        return None
    is_same = version == FORMAT and fit.kind in ("fit", "update") and model_stages(fit) == model_stages(applied)
    return fit if is_same else None


def _lemmas_in(phrases: Iterable[str]) -> set[str]:
    return {word for words in lemmas_of(list(phrases)) for word in words if word[0].isalnum()}


def bases_in(result: Result, phrases: Iterable[str]) -> frozenset[str]:
    """The words of some phrases, as lemmas and as bases."""
    return _with_bases(result, _lemmas_in(phrases))


def _with_bases(result: Result, lemmas: Iterable[str]) -> frozenset[str]:
    """Some lemmas, and the bases that a run's tables have for them."""
    listed = list(lemmas)
    return frozenset([*listed, *result.model.speller.bases(listed)])


def without_any(phrases: Phrases, words: Collection[str]) -> np.ndarray:
    """For each phrase, whether it has none of some lemmas or bases. A null has none."""
    cut = words_of([phrase or "" for phrase in phrases])
    return np.array([not any(fold(word) in words or lemma(word) in words for word in some) for some in cut], bool)
