"""The part of a user's lexicon that bears on a corpus, and the forms in which its entries may stand there."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import islice, product

import polars as pl

from termloom._abbreviations.integration import stays_in_capitals
from termloom._abbreviations.names import name_of, sense_key, singular
from termloom._abbreviations.shapes import is_word
from termloom._english.lists import stop_words, word_list
from termloom._english.words import any_lemma, lemma
from termloom._text.analyse import words_of
from termloom._text.spelling import Speller

ENTRIES = {"entry": pl.String, "concept_id": pl.String, "concept_group": pl.String, "normalised": pl.Boolean}
_LONGEST_ACRONYM, _LONGEST_SYNONYM = 6, 60  # characters
_MOST_PIECES, _MOST_READINGS = 5, 24  # tokens of a short form; forms of one entry


def forms_of(phrases: Sequence[str], speller: Speller) -> list[str]:
    """Each phrase's bases, parted by spaces. A phrase such as ALL stands for the acronym alone, never for the word."""
    return [
        phrase if len(phrase) <= _LONGEST_ACRONYM and stays_in_capitals(phrase) else form
        for phrase, form in zip(phrases, speller.forms_of(phrases), strict=True)
    ]


def relevant_entries(batches: Iterable[pl.DataFrame], speller: Speller, bases: Collection[str]) -> pl.DataFrame:
    """The ENTRIES whose words are all among some `bases`, and their synonyms for the sake of new documents.

    Where most entries are in capitals, capitals say nothing, and they are given in lower case.
    """
    verbs = cache(lambda: set(map(any_lemma, bases)))

    @cache
    def occurs(word: str) -> bool:
        return word.isdigit() or word == "s" or word.lower() in bases or speller.bases([lemma(word)])[0] in bases

    held, capitals, total = [], 0, 0
    for batch in batches:
        words = batch["entry"].str.replace(r" \(.*\)$", "").str.extract_all(r"[\p{L}\p{M}\p{N}]+")
        distinct = words.explode().drop_nulls().unique().to_list()
        seen = [word for word in distinct if occurs(word) or (batch["normalised"][0] and word in verbs())]
        possible = words.list.eval(pl.element().is_in(pl.Series(seen, dtype=pl.String).implode())).list.all()
        may_be_synonym = pl.col("concept_id").is_not_null() & (pl.col("entry").str.len_chars() <= _LONGEST_SYNONYM)
        held.append(batch.with_columns(possible=possible).filter(pl.col("possible") | may_be_synonym))
        long = batch.filter(pl.col("entry").str.len_chars() > _LONGEST_ACRONYM)["entry"]
        capitals, total = capitals + int((long == long.str.to_uppercase()).sum()), total + len(long)

    concepts = pl.concat(part.filter("possible")["concept_id"] for part in held).drop_nulls().unique().implode()
    entries = pl.concat(part.filter(pl.col("possible") | pl.col("concept_id").is_in(concepts)) for part in held)
    if 2 * capitals > total:
        entries = entries.with_columns(pl.col("entry").str.to_lowercase())
    return entries.unique(["entry", "concept_id"], keep="first", maintain_order=True)


def listed_acronyms(entries: pl.DataFrame) -> list[str]:
    return sorted(set(entries.filter(pl.col("entry").str.contains(rf"^[A-Z]{{2,{_LONGEST_ACRONYM}}}$"))["entry"]))


def entry_forms(
    entries: pl.DataFrame, speller: Speller, senses: pl.DataFrame, spellings: pl.DataFrame, stoplist: Collection[str]
) -> tuple[pl.DataFrame, list[str]]:
    """A row for each `form` of each entry, and any warnings.

    `senses` has the `acronym` and `words` of the senses in use, commonest first. `spellings` has each
    candidate's `form`.
    """
    plain = entries.with_columns(form=pl.Series(forms_of(entries["entry"].to_list(), speller), dtype=pl.String))
    explained = entries.filter(pl.col("entry").str.contains(r" \(.*\)$"))  # "cold (disorder)"
    explained = explained.with_columns(pl.col("entry").str.replace(r" \(.*\)$", ""))
    explained = explained.with_columns(form=pl.Series(forms_of(explained["entry"].to_list(), speller), dtype=pl.String))
    plain = pl.concat([plain, explained])
    table = pl.concat(
        [plain, _abbreviated(plain, speller, senses), _denormalised(plain.filter("normalised"), spellings)]
    )
    table = table.filter(pl.col("form").str.len_chars() > 1, ~pl.col("form").is_in(list(stoplist)))

    concepts = table.filter("possible").group_by("form").agg(pl.col("concept_id").n_unique())
    warnings = []
    if ambiguous := concepts.filter(pl.col("concept_id") > 1).height:
        warnings.append(f"Lexicon entries that name several concepts, and took the first: {ambiguous:,}.")
    return table.unique("form", keep="first", maintain_order=True), warnings


def _abbreviated(entries: pl.DataFrame, speller: Speller, senses: pl.DataFrame) -> pl.DataFrame:
    """The forms of entries such as "CT scan" where the notes' CT is resolved."""
    meanings: dict[str, list[str]] = defaultdict(list)
    for acronym, words in senses.select("acronym", "words").unique(maintain_order=True).rows():
        meanings[name_of(acronym)].append(words)
    spelled = (
        entries.drop_nulls("concept_id").filter(pl.col("form").str.contains(" ")).group_by("concept_id").agg("form")
    )
    synonyms = dict(spelled.rows())

    rows, forms = [], []
    for row, (words, concept) in enumerate(
        zip(words_of(entries["entry"].to_list()), entries["concept_id"], strict=True)
    ):
        choices = list(_choices(words, meanings, speller))
        if len(choices) == 1:  # its plain form stands for the unresolved uses
            name = name_of(singular("".join(words)))
            is_short_form = name in meanings and sense_key(meanings[name][0]) in choices[0]
            choices = [_meant(name, meanings, synonyms.get(concept, [])) if is_short_form else []]
        elif all(len(some) == 1 for some in choices):
            continue
        readings = list(islice(map(" ".join, product(*choices)), _MOST_READINGS))
        rows += [row] * len(readings)
        forms += readings
    return entries[rows].with_columns(form=pl.Series(forms, dtype=pl.String))


def _choices(words: list[str], meanings: Mapping[str, list[str]], speller: Speller) -> Iterator[list[str]]:
    """For each word or short form of an entry, the bases that it may have: the keys of its senses, and its own."""
    at = 0
    while at < len(words):
        size, keys = 1, []
        for pieces in range(min(_MOST_PIECES, len(words) - at), 0, -1):
            written = singular("".join(words[at : at + pieces]))
            spaced_words = pieces > 1 and all(len(word) > 1 and word.isalpha() for word in words[at : at + pieces])
            only_a_word = len(words) == 1 and not written.isupper() and is_word(written.lower())  # "pet" is no PET
            if name_of(written) in meanings and not spaced_words and not only_a_word:
                size, keys = pieces, list(map(sense_key, meanings[name_of(written)]))
                break
        own = " ".join(speller.bases(map(lemma, words[at : at + size])))
        in_capitals = [words[at]] if size == 1 and stays_in_capitals(words[at]) else []
        yield [*keys, *in_capitals, own]
        at += size


def _meant(name: str, meanings: Mapping[str, list[str]], synonyms: Sequence[str]) -> list[str]:
    """The key of the sense that a listed acronym stands for: the one that its concept spells out, or the commonest."""
    agreeing = [words for words in meanings[name] if words in synonyms]
    small = word_list("grammar.function_words")
    spelled_otherwise = any(
        "".join(word[0] for word in one.split(" ") if word not in small) == name for one in synonyms
    )
    return list(
        map(sense_key, agreeing or ([] if spelled_otherwise and len(meanings[name]) > 1 else meanings[name][:1]))
    )


def _denormalised(entries: pl.DataFrame, spellings: pl.DataFrame) -> pl.DataFrame:
    """The candidates that MedTagger's keys stand for: "swell ankle" is "swollen ankle" and "ankle swelling"."""
    if entries.is_empty():
        return entries
    dropped = stop_words() | word_list("grammar.function_words") - {"without"}

    def keyed(table: pl.DataFrame) -> pl.DataFrame:
        keys = [
            " ".join(sorted(any_lemma(word) for word in form.split(" ") if word not in dropped))
            for form in table["form"]
        ]
        return table.with_columns(key=pl.Series(keys, dtype=pl.String))

    candidates = keyed(spellings.select("form").unique(maintain_order=True))
    return keyed(entries).drop("form").join(candidates, on="key", maintain_order="left_right").select(entries.columns)
