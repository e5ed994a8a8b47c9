"""Which items are the topic model's tokens, and how they are spelled."""

from __future__ import annotations

from collections.abc import Collection, Mapping

import polars as pl

from termloom._concepts import vocabulary as concept_vocabulary
from termloom._english.lists import stop_words, word_list
from termloom._settings.topics import BagSettings
from termloom._text.spelling import Speller, american
from termloom._topics.items import IDENTITY

_COMMONEST, _TOKENS_FOR_EACH_DROPPED = 10, 400
_WORD_BREAK = r"[\s\-‐‑–]"


def least_frequency(settings: BagSettings, words: int) -> int:
    """How often an item must occur to be a token, in a corpus of so many words."""
    if settings.min_token_frequency:
        return settings.min_token_frequency
    if words > 100_000:
        return 5
    return 3 if words > 20_000 else 2


def topic_stop_words(users: frozenset[str] | None, settings: BagSettings, speller: Speller) -> frozenset[str]:
    """The words to leave out, as written and as bases. `users` replaces our English ones."""
    listed = users
    if listed is None:
        listed = (
            stop_words()
            | word_list("terms.units")
            | word_list("terms.weak_modifiers")
            | word_list("topics.english_stop_words")
        )
    if settings.clinical_stoplist:
        listed |= word_list("topics.clinical_stop_words")
    return with_their_bases(listed, speller)


def with_their_bases(listed: frozenset[str], speller: Speller) -> frozenset[str]:
    return listed | set(speller.forms_of(sorted(listed)))


def keys_naming(entries: pl.DataFrame, listed: frozenset[str], speller: Speller) -> list[str]:
    """The keys of the terms whose names hold a `listed` base, or are one, as "follow-up" may be."""
    if not listed:
        return []
    names = speller.bases_of(entries["term"].to_list())
    return [key for key, bases in zip(entries["key"], names, strict=True) if listed & {*bases, " ".join(bases)}]


def turns_of_speech(entries: pl.DataFrame, stopwords: Collection[str]) -> list[str]:
    """The keys of the phrases that are all stop words ("medical history"), or that name the patient ("pt received").

    A compound such as "patient-controlled" does not name the patient.
    """
    words = pl.col("term").str.to_lowercase().str.split(" ")
    names_patient = words.list.eval(pl.element().is_in(list(word_list("topics.patient_words")))).list.any()
    says_nothing = words.list.eval(pl.element().is_in(list(stopwords))).list.all() & (words.list.len() > 1)
    return entries.filter(names_patient | says_nothing)["key"].to_list()


def usual_spellings(words: pl.DataFrame, speller: Speller) -> dict[str, str]:
    """Each base as the corpus mostly has it, but never a typo.

    It is in the singular, and in lower case unless it is like ECG or C5.
    """
    words = words.with_columns(base=pl.Series(speller.bases(words["lemma"].to_list()), dtype=pl.String))
    text = pl.col("text")
    capitals = text.str.contains(r"^.+[A-Z]|^[A-Z]\d") & (pl.col("in_prose") > 0)
    shown = pl.when(capitals & (text.str.to_lowercase() == pl.col("lemma"))).then("text").otherwise("lemma")
    is_right = pl.Series([american(lemma) for lemma in words["lemma"]], dtype=pl.String) == words["base"]
    ordered = words.with_columns(is_right=is_right).sort("is_right", pl.sum("count").over("lemma"), "in_prose", "text")
    return dict(ordered.select("base", shown).rows())  # a base's last row is its best


def with_concepts(counts: pl.DataFrame, naming: pl.DataFrame) -> pl.DataFrame:
    """The `counts` of items, with the `concept` that each names in most of its uses. `naming` counts those."""
    best = naming.sort("naming", "concept").unique(IDENTITY, keep="last")
    table = counts.join(best, on=IDENTITY, how="left", nulls_equal=True, maintain_order="left")
    return table.with_columns(concept=pl.when(2 * pl.col("naming") > pl.col("frequency")).then("concept"))


def choose_vocabulary(
    counts: pl.DataFrame,
    entries: pl.DataFrame,
    spellings: Mapping[str, str],
    stopwords: Collection[str],
    least: int,
) -> pl.DataFrame:
    """The items that are frequent enough and no stop words, commonest first.

    `counts` comes from `with_concepts`, `entries` from the dictionary, and `spellings` from `usual_spellings`.
    """
    table = counts.filter(pl.col("frequency") >= least).join(entries.select("key", "term"), on="key", how="left")
    table = table.with_columns(pl.col("term").fill_null(pl.col("word").replace(dict(spellings))))
    table = table.with_columns(noun=2 * pl.col("nouns") > pl.col("frequency"))
    term = pl.col("term")
    stopped_word = pl.col("word").is_in(list(stopwords)).fill_null(False)
    # In capitals a stop word is an acronym, as ALL is.
    stopped_spelling = term.str.to_lowercase().is_in(list(stopwords)) & (term != term.str.to_uppercase())
    table = table.filter(~stopped_word, ~stopped_spelling)
    return table.sort("frequency", "word", "key", "negated", descending=[True, False, False, False])


def without_commonest(table: pl.DataFrame, count: int | None) -> pl.DataFrame:
    """The items table. Unless the user gives the `count`, phrases and findings stay: they are common as they matter."""
    if count is not None:
        return _with_tokens(table.slice(count))
    phrase = pl.col("term").str.contains(_WORD_BREAK) | pl.col("negated")
    among_commonest = ~phrase & ((~phrase).cum_sum() <= min(_COMMONEST, table.height // _TOKENS_FOR_EACH_DROPPED))
    named = table.filter(among_commonest)["concept"].drop_nulls()
    if len(named):
        findings = concept_vocabulary().concepts.filter(pl.col("concept").is_in(named.implode()), kind="problem")
        among_commonest &= ~pl.col("concept").is_in(findings["concept"].implode()).fill_null(False)
    return _with_tokens(table.filter(~among_commonest))


def _with_tokens(table: pl.DataFrame) -> pl.DataFrame:
    """Add a distinct `token` for each `term`: its letters and digits in lower case, with _ between its words."""
    words = pl.col("term").str.to_lowercase().str.replace_all(r"['’]s\b", "").str.replace_all(_WORD_BREAK, " ")
    token = words.str.replace_all(r"[^\p{L}\p{N} ]", "").str.strip_chars().str.replace_all(" +", "_")
    table = table.with_columns(token=denied(token.replace("", "term"), "-"))
    repeat = pl.int_range(pl.len()).over("token")
    numbered = pl.format("{}.{}", "token", repeat + 1)
    return table.with_columns(token=pl.when(repeat > 0).then(numbered).otherwise("token"), term=denied(pl.col("term")))


def denied(name: pl.Expr, gap: str = " ") -> pl.Expr:
    """A token's name, with "no" before it in the rows that are `negated`."""
    [word] = word_list("topics.denial")
    return pl.when("negated").then(word + gap + name).otherwise(name)


def constituents(vocabulary: pl.DataFrame, forms: pl.DataFrame) -> pl.DataFrame:
    """The id of each phrase token (`source`) with the ids of the one-word tokens in it (`target`)."""
    ids = vocabulary.with_columns(id=pl.int_range(pl.len()))
    own = ids.join(forms.unique("key", keep="first").select("key", "words"), on="key", how="left")
    own = own.select("id", "negated", words=pl.coalesce("words", "word").str.split(" "))
    phrases = own.filter(pl.col("words").list.len() > 1).explode("words")
    words = own.filter(pl.col("words").list.len() == 1).explode("words")
    return phrases.join(words, on=["words", "negated"]).select(source="id", target="id_right")
