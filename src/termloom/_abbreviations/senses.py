"""Acronyms' senses, and giving each occurrence of an acronym one of them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import polars as pl
import Stemmer

from termloom._abbreviations.contexts import Profiles
from termloom._english.lists import word_list
from termloom._english.words import COMMON_WORD, lemma, zipf
from termloom._text import tags
from termloom._text.analyse import lemmas_of, words_of
from termloom._text.phrases import PhraseIndex
from termloom._text.spans import Spans, expand
from termloom._text.spelling import Speller
from termloom._text.tokens import ABBREVIATION, HEADING, SENTENCE_START, SHOUTED, Tokens

SENSE_COLUMNS = {
    "acronym": pl.String,
    "long_form": pl.String,  # null in each acronym's row for the occurrences that stay unresolved
    "source": pl.String,
    "confidence": pl.Float64,
    "evidence": pl.String,
    "prior": pl.Float64,  # the head start that it has on the acronym's other senses
}
# How well a context must fit a sense, and by how much it must beat the next.
_FLOOR, _MARGIN = 0.01, 1.3
_SPELLED_OUT, _DEFINED_HERE = 0.2, 100.0


def singular(acronym: str) -> str:
    return acronym[:-1] if re.fullmatch(r".*[A-Z0-9].*[A-Z0-9]s", acronym) else acronym


def acronym_name(acronym: str) -> str:
    """What spellings of one acronym share: IL-2, IL2 and IL 2s."""
    return re.sub(r"[-‐‑–\s]", "", singular(acronym))


def meaning(bases: Iterable[str]) -> str:
    """What spellings of one long form share, whatever their order, spacing and endings."""
    return "".join(sorted("".join(map(_stem, bases))))


@lru_cache(maxsize=1 << 16)
def _stem(base: str) -> str:
    return (
        ""
        if base in word_list("grammar.function_words") and base != "a"
        else Stemmer.Stemmer("english", 0).stemWord(base)
    )


def reads_as_word(tokens: Tokens) -> np.ndarray:
    """Tokens that spell an ordinary word or a numeral, where nothing marks them as an acronym."""
    common = tokens.commoner_than(COMMON_WORD) & tokens.written(str.isalpha) & ~tokens.written(str.islower)
    small_word = tokens.among(word_list("grammar.function_words") | word_list("abbreviations.short_words"))
    wordlike = common & (small_word | tokens.written(lambda text: len(text) > 2))
    opening = tokens.flagged(SENTENCE_START) & tokens.written(str.istitle)
    numeral = tokens.written(re.compile("[IVX]+").fullmatch) & tokens.before(
        tokens.among(word_list("abbreviations.numbered"))
    )
    return (wordlike & tokens.flagged(SHOUTED | HEADING)) | (common & opening) | numeral


@dataclass(frozen=True)
class Senses:
    table: pl.DataFrame  # SENSE_COLUMNS; an acronym's rows are adjacent, the unresolved one first
    spellings: pl.DataFrame  # `spelling` as written, and the `row` where its acronym starts
    profiles: Profiles
    speller: Speller

    @cached_property
    def long_forms(self) -> list[list[str]]:
        """Each row's long form as bases."""
        return [self.speller.bases(words) for words in lemmas_of(self.table["long_form"].fill_null("").to_list())]

    @cached_property
    def _by_spelling(self) -> tuple[PhraseIndex, np.ndarray]:
        spellings = self.spellings["spelling"].to_list()
        phrases = words_of(spellings + [f"{spelling}s" for spelling in spellings])
        return PhraseIndex(phrases), np.tile(self.spellings["row"].to_numpy(), 2)

    @cached_property
    def _by_long_form(self) -> tuple[PhraseIndex, np.ndarray]:
        numbers: dict[tuple[str, ...], int] = {}
        of_row = np.array([numbers.setdefault(tuple(bases), len(numbers)) for bases in self.long_forms], np.int64)
        return PhraseIndex(list(numbers)), of_row

    @cached_property
    def _rows(self) -> Mapping[str, Mapping[str, int]]:
        """By acronym name, then by meaning; the unresolved row has the empty meaning."""
        rows: dict[str, dict[str, int]] = defaultdict(dict)
        for row, (acronym, bases) in enumerate(zip(self.table["acronym"], self.long_forms, strict=True)):
            rows[acronym_name(acronym)].setdefault(meaning(bases), row)
        return dict(rows)

    def occurrences(self, tokens: Tokens) -> Spans:
        """Where the acronyms stand, each valued by its acronym's first row."""
        index, rows = self._by_spelling
        spans = index.find(tokens.hashed(tokens.texts), tokens.flagged(SENTENCE_START))
        spans = spans.where(~(reads_as_word(tokens)[spans.first] & (spans.stop - spans.first == 1)))
        spans = spans.where(spans.longest())
        return spans._replace(value=rows[spans.value].astype(np.int64))

    def long_form_uses(self, tokens: Tokens) -> tuple[Spans, np.ndarray]:
        """Where the long forms stand, valued by their numbers; and each row's long form's number."""
        index, of_row = self._by_long_form
        return index.find(tokens.hashed(tokens.lemmas), tokens.flagged(SENTENCE_START)), of_row

    def defined_rows(self, definitions: pl.DataFrame) -> Iterable[tuple[int, int, int]]:
        """(document, the acronym's first row, the sense's row) for definitions of acronyms that we know."""
        long_forms = lemmas_of(definitions["long_form"].to_list())
        for document, acronym, words in zip(definitions["document"], definitions["acronym"], long_forms, strict=True):
            if rows := self._rows.get(acronym_name(acronym)):
                yield document, rows[""], rows.get(meaning(self.speller.bases(words)), rows[""])

    def resolve(self, tokens: Tokens, definitions: pl.DataFrame) -> Spans:
        """The occurrences, each valued by its sense's row. Only the occurrence's own document has a say."""
        spans = self.occurrences(tokens)
        if not len(spans.first):
            return spans
        heads = np.flatnonzero(self.table["long_form"].is_null().to_numpy())
        sizes = np.diff(heads, append=self.table.height)[np.searchsorted(heads, spans.value)]
        owner, row = expand(spans.value, sizes)
        document = tokens.document[spans.first].astype(np.int64)
        in_document = document[owner] * self.table.height + row

        fit = self.profiles.fit(tokens, spans, owner, row)
        _, group, repeats = np.unique(in_document, return_inverse=True, return_counts=True)
        score = (fit + (np.bincount(group, fit) / repeats)[group]) / 2  # one sense a document is the rule
        score += self.table["prior"].to_numpy()[row]
        spelled, long_form = self.long_form_uses(tokens)
        present = tokens.document[spelled.first].astype(np.int64) * self.table.height + spelled.value
        score += _SPELLED_OUT * np.isin(document[owner] * self.table.height + long_form[row], present)
        score[row == spans.value[owner]] = _FLOOR / _MARGIN
        fixed = set(self.table.with_row_index().filter(pl.col("source") == "edit", pl.col("prior") > 0)["index"] - 1)
        local = {
            (at, head): sense for at, head, sense in reversed(list(self.defined_rows(definitions))) if head not in fixed
        }
        defined = [at * self.table.height + sense for (at, _), sense in local.items()]
        score += _DEFINED_HERE * np.isin(in_document, defined)

        order = np.lexsort((-score, owner))
        first = np.cumsum(sizes) - sizes
        best, second = order[first], order[first + np.minimum(sizes - 1, 1)]
        chosen = np.where(score[best] >= _MARGIN * score[second], row[best], spans.value)
        corrected = self.table.select(pl.coalesce("corrected_to", pl.int_range(pl.len()))).to_series().to_numpy()
        return spans._replace(value=corrected[chosen])

    def with_sense(self, uses: Spans) -> Spans:
        """The uses that are resolved."""
        return uses.where(self.table["long_form"].is_not_null().to_numpy()[uses.value])

    def integrate(self, tokens: Tokens, resolved: Spans) -> Tokens:
        """Make each acronym one noun whose base is its sense's key, or its own name while unresolved."""
        rows, number = np.unique(resolved.value, return_inverse=True)
        names = self.table["acronym"].gather(rows).to_list()
        known = [bool(self.long_forms[row]) for row in rows]
        # An unresolved acronym keeps its parts, so that it still meets its other spellings.
        whole = np.array([k or zipf(lemma(n)) >= COMMON_WORD for k, n in zip(known, names, strict=True)], bool)
        symbols = [key or name for key, name in zip(self.table["key"].gather(rows), names, strict=True)]
        spans = resolved._replace(value=number).where(whole[number])
        types, tag, ends = tokens.type.copy(), tokens.tag.copy(), tokens.end.copy()
        types[spans.first], ends[spans.first] = len(tokens.texts) + spans.value, tokens.end[spans.stop - 1]
        tag[resolved.first[tag[resolved.first] != tags.NNS]] = tags.NN
        merged = replace(
            tokens, type=types, tag=tag, end=ends, texts=tokens.texts + names, lemmas=tokens.lemmas + symbols
        )
        has_sense = np.zeros(len(tokens), bool)
        has_sense[resolved.first] = np.array(known, bool)[number]
        return merged.with_flag(ABBREVIATION, has_sense).where(
            ~spans._replace(first=spans.first + 1).covers(len(tokens))
        )

    @cached_property
    def _words_of_key(self) -> dict[str, list[str]]:
        return {key: words for key, words in zip(self.table["key"], self.long_forms, strict=True) if key}

    def spelled_out(self, bases: Sequence[str]) -> list[str]:
        """The bases of a phrase, with each sense's key replaced by its long form's."""
        known = self._words_of_key
        return [word for base in bases for word in known.get(base, (base,))]

    def as_forms(self) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The `form` and `written` spelling of each sense's long form; and the same for its acronym."""
        resolved = self.table.drop_nulls("key")
        spelled = pl.Series([" ".join(self._words_of_key[key]) for key in resolved["key"]], dtype=pl.String)
        return resolved.select(form=spelled, written="long_form"), resolved.select(form="key", written="acronym")


def acronyms_table(senses: pl.DataFrame, counts: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """The senses in use, the commonest acronym first. `counts` goes by `row`, and `forms` has each `term_id`."""
    table = senses.with_columns(row=pl.int_range(pl.len())).join(counts, on="row")
    table = table.join(forms.select("term_id", key="form"), on="key", how="left")
    table = table.with_columns(pl.col("confidence").round(3), total=pl.col("frequency").sum().over("acronym"))
    return table.sort("total", "acronym", "frequency", "row", descending=[True, False, True, False])
