"""What undefined acronyms stand for: the corpus's phrases with the right letters, weighed by their contexts."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import context_vectors, row_cosines
from termloom._abbreviations.long_forms import CLIPPED, LOOSE, REGULAR, contractions, initialisms
from termloom._abbreviations.names import stem
from termloom._abbreviations.shapes import is_placeholder
from termloom._english.lists import stop_words, word_list
from termloom._english.words import COMMON_WORD, in_dictionary, zipf
from termloom._text import tags
from termloom._text.hashing import bounds_of, code_points, hash_ranges
from termloom._text.spans import Spans, expand
from termloom._text.tokens import HEADING, JOINED, SENTENCE_START, SHOUTED, Tokens

INFERRED = {"acronym": pl.String, "long_form": pl.String, "confidence": pl.Float64, "evidence": pl.String}
_SHAPE = "[A-Z]{2,7}|[A-Z][a-z]?x"
_NUMERAL = re.compile(r"I{2,3}|VI{1,3}|I?X+I*V?I*")
_CHANCE_MATCHES = {2: 60, 3: 8}  # by letters: a small corpus has fewer rivals, but its matches are no surer
_FURTHER_SENSE, _RIVALRY = 0.1, 3.5
_BY_CHANCE = 0.06  # the cosine of unrelated contexts is below it
_MOST_OCCURRENCES = 100  # of one phrase; more add nothing to its context


def possible_acronyms(words: pl.DataFrame, least: int) -> list[str]:
    """Spellings in capitals that are not just shouted words. `words` has `text`, `count` and `in_prose`."""
    count = dict(zip(words["text"].to_list(), words["count"].to_list(), strict=True))
    found = []
    shaped = words.filter(pl.col("count") >= least, pl.col("text").str.contains(f"^(?:{_SHAPE})$"))
    for text, total, in_prose in shaped.select("text", "count", "in_prose").rows():
        if _NUMERAL.fullmatch(text):
            continue
        word = text.lower()
        if is_placeholder(text):
            continue
        as_word = count.get(word, 0) + (count.get(text.title(), 0) if text.isupper() else 0)
        if not text.isupper():
            wanted = not re.search("[aeiou]", word)
        elif len(text) > 5 or (len(text) > 3 and (in_dictionary(word) or as_word > total)):
            wanted = 2 * in_prose > total and as_word <= in_prose and (len(text) <= 5 or not in_dictionary(word))
        else:
            wanted = in_prose >= least if zipf(word) > 4.2 else in_prose > 0 or len(text) < 5
        if wanted:
            found.append(text)
    return sorted(found)


def infer_senses(tokens: Tokens, acronyms: Sequence[str], frequency: Mapping[str, int]) -> pl.DataFrame:
    """INFERRED rows, best first within an acronym. `frequency` counts bases, which are the tokens' lemmas."""
    uses, spans, candidates = _gather(tokens, acronyms, frequency)
    if candidates.is_empty():
        return pl.DataFrame(schema=INFERRED)
    number = candidates["number"].to_numpy().astype(np.int64)
    both = Spans.joined([uses, spans._replace(value=spans.value + len(acronyms))])
    vectors, _ = context_vectors(tokens, both, len(acronyms) + len(number))
    cosine = row_cosines(vectors, len(acronyms) + np.arange(len(number)), number)
    ranked = candidates.with_columns(cosine=cosine)
    behind = 1 - pl.col("cosine") / pl.col("cosine").max().over("number").clip(0.04)
    ranked = ranked.with_columns(alone=_odds()).with_columns(odds=pl.col("alone") - _RIVALRY * behind)
    ranked = ranked.filter(pl.col("odds").max().over("number") > 0, pl.col("alone") > -1)
    ranked = ranked.sort("number", "odds", "row", descending=[False, True, False])
    rows = ranked["row"].to_numpy()
    shared = _shared_documents(tokens, uses, spans.where(np.isin(spans.value, rows)), number)[rows]
    ranked = ranked.with_columns(long_form=_written(tokens, ranked), shared=shared)
    ranked = ranked.with_columns(best=pl.col("row").first().over("number"))
    alike = row_cosines(vectors, *(ranked[name].to_numpy() + len(acronyms) for name in ("row", "best")))
    first = pl.col("row") == pl.col("best")
    odds = pl.when(first).then("odds").otherwise("alone")
    wording = "spelled out {}×, in {} of the acronym's documents; context similarity {}"
    evidence = pl.format(wording, "spelled", "shared", pl.col("cosine").round(2))
    ranked = ranked.with_columns(confidence=1 / (1 + (-odds).exp()), evidence=evidence)
    return ranked.filter(first | _is_further_sense(pl.Series(alike))).select(*INFERRED)


def _is_further_sense(like_first: pl.Series) -> pl.Expr:
    """A plain, well attested phrase that explains contexts which the acronym's first sense does not."""
    unexplained = pl.col("cosine") - pl.col("cosine").first().over("number") * like_first
    words = pl.col("long_form").str.split(" ")
    distinct = words.list.set_intersection(words.first().over("number")).list.len() == 0
    plain = (pl.col("words") > 1) & (pl.col("skipped") == 0) & (pl.col("fresh") >= 0.3)
    common = (pl.col("complete") >= 0.5) & (pl.col("spelled") >= 10) & (pl.col("shared") >= 2)
    return (unexplained >= _FURTHER_SENSE) & distinct & plain & (common | (pl.col("odds") > 1 - pl.col("complete")))


def infer_by_verbs(tokens: Tokens, acronyms: Sequence[str], frequency: Mapping[str, int]) -> pl.DataFrame:
    """The published rule: of the plain initialisms, the one whose sentences have the most similar verbs."""
    from scipy.sparse import csr_array, diags_array

    acronyms = [acronym for acronym in acronyms if len(acronym) >= 3 and acronym.isupper()]
    uses, spans, candidates = _gather(tokens, acronyms, frequency)
    if candidates.is_empty():
        return pl.DataFrame(schema=INFERRED)
    verb = tokens.tagged(tags.VB, tags.VBD, tags.VBG, tags.VBN)
    base = np.unique(tokens.lemmas, return_inverse=True)[1][tokens.type[verb]]
    sentences = int(tokens.sentence[-1]) + 1
    verbs = csr_array((np.ones(len(base)), (tokens.sentence[verb], base)), (sentences, len(tokens.lemmas)))

    def profiles(some: Spans, count: int) -> csr_array:
        within = csr_array((np.ones(len(some.first)), (some.value, tokens.sentence[some.first])), (count, sentences))
        counts = within @ verbs
        return csr_array(diags_array(1 / np.sqrt((counts * counts).sum(axis=1)).clip(1)) @ counts)

    theirs = profiles(uses, len(acronyms))[candidates["number"].to_numpy()]
    cosine = (profiles(spans, candidates.height) * theirs).sum(axis=1)
    plain = candidates.with_columns(confidence=pl.Series(cosine).clip(0, 1)).filter(
        pl.col("inner") == 0, pl.col("skipped") == 0, pl.col("words") > 1, pl.col("complete") > 0
    )
    plain = plain.with_columns(long_form=_written(tokens, plain))
    best = plain.sort("confidence", "spelled", "long_form", descending=True).unique(
        "acronym", keep="first", maintain_order=True
    )
    return best.with_columns(evidence=pl.format("verb similarity {}", pl.col("confidence").round(2))).select(*INFERRED)


def _gather(tokens: Tokens, acronyms: Sequence[str], frequency: Mapping[str, int]) -> tuple[Spans, Spans, pl.DataFrame]:
    """The acronyms' occurrences; their candidates' occurrences, valued by row; and a row for each candidate."""
    numbers = {spelling: number for number, acronym in enumerate(acronyms) for spelling in (f"{acronym}s", acronym)}
    of_token = np.array([numbers.get(text, -1) for text in tokens.texts], np.int64)[tokens.type]
    at = np.flatnonzero((of_token >= 0) & ~(tokens.flagged(SHOUTED | HEADING) & tokens.commoner_than(COMMON_WORD)))
    uses = Spans(at, at + 1, of_token[at])
    if not len(at):
        return uses, uses, pl.DataFrame()
    before_noun = tokens.after(tokens.tagged(*tags.NOUNS) & ~tokens.flagged(SENTENCE_START))
    modifying, used = (np.bincount(uses.value, weights, len(acronyms)) for weights in (before_noun[at], None))
    known = pl.DataFrame({"acronym": acronyms, "modifying": modifying / used.clip(1)}).with_row_index("number")
    letters = sorted({acronym.upper() for acronym in acronyms})
    known = known.with_columns(letters=np.searchsorted(letters, [acronym.upper() for acronym in acronyms]))
    found = _matches(tokens, letters, frequency, uses, before_noun)

    found = found.with_columns(meaning=_meanings(tokens, *(found[name].to_numpy() for name in ("first", "stop"))))
    found = found.join(known.select("letters", "number"), on="letters", maintain_order="left")
    # The matches are in the order of the text, so a candidate's first is the first of its commonest wording.
    found = found.with_columns(row=(pl.col("meaning") ^ pl.col("number")).rank("dense") - 1)
    found = found.sort(pl.col("row").cast(pl.Int64) * (1 << 32) - pl.col("popularity"), maintain_order=True)
    candidates = found.group_by("row", maintain_order=True).agg(
        pl.col("number", "first", "stop", "inner", "skipped", "rivals").first(),
        pl.col("complete", "fresh").mean(),
        spelled=pl.len(),
    )
    candidates = candidates.hstack(known.select("acronym", "modifying")[candidates["number"]])
    row, spelled = found["row"].to_numpy(), candidates["spelled"].to_numpy()
    spread = (np.arange(len(row)) - (np.cumsum(spelled, dtype=np.int64) - spelled)[row]) % (
        spelled[row] // _MOST_OCCURRENCES + 1
    ) == 0
    spans = Spans(*(found[name].to_numpy().astype(np.int64) for name in ("first", "stop", "row"))).where(spread)
    return uses, spans, candidates.with_columns(words=pl.col("stop") - pl.col("first"))


def _meanings(tokens: Tokens, first: np.ndarray, stop: np.ndarray) -> np.ndarray:
    """For runs of tokens, a hash of what `meaning` gives. Order means nothing there, so it sums over the letters."""
    types = tokens.type[expand(first, stop - first)[1]]
    used = np.flatnonzero(np.bincount(types))
    stems = [stem(tokens.lemmas[kind]) for kind in used.tolist()]
    letters = code_points("".join(stems)).astype(np.uint64)
    places = np.arange(len(letters) + 1)
    by_type = np.zeros(len(tokens.lemmas), np.uint64)
    by_type[used] = _sums(hash_ranges(letters, places[:-1], places[1:]), bounds_of(stems))
    return _sums(by_type[types], np.append(0, np.cumsum(stop - first)))


def _sums(hashes: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    return np.diff(np.append(np.uint64(0), np.cumsum(hashes))[bounds])


def _matches(
    tokens: Tokens, letters: list[str], frequency: Mapping[str, int], uses: Spans, before_noun: np.ndarray
) -> pl.DataFrame:
    """The runs of tokens that some `letters` (given by number) could abbreviate, and how they stand."""
    stopped = tokens.among(stop_words() - word_list("grammar.function_words") - word_list("abbreviations.negations"))
    # One acronym cannot explain another.
    spelled, inner, skipped = initialisms(tokens, letters, uses.covers(len(tokens)) | stopped)
    phrases = pl.DataFrame({"first": spelled.first, "stop": spelled.stop, "inner": inner, "skipped": skipped})
    phrases = phrases.with_columns(letters=spelled.value)
    schema = {"letters": pl.Int64, "base": pl.String, "inner": pl.Int64}
    squeezed = pl.DataFrame(list(contractions(letters, frequency)), schema, orient="row")
    types = pl.DataFrame({"base": tokens.lemmas}).with_row_index("type").join(squeezed, on="base")
    nouns = np.flatnonzero(tokens.tagged(tags.NN, tags.NNS, tags.JJ))
    words = pl.DataFrame({"first": nouns, "type": tokens.type[nouns].astype(np.uint32)}).join(types, on="type")
    words = words.with_columns(stop=pl.col("first") + 1, skipped=pl.lit(0, pl.Int64)).select(phrases.columns)
    found = pl.concat([phrases, words])

    first, stop = found["first"].to_numpy(), found["stop"].to_numpy()
    modified = tokens.before(tokens.tagged(*tags.NOUNS, tags.JJ) & ~stopped) & ~tokens.flagged(SENTENCE_START)
    found = found.with_columns(
        wording=hash_ranges(tokens.hashed(tokens.lemmas), first, stop),
        complete=(tokens.tagged(*tags.NOUNS) & ~before_noun)[stop - 1],
        fresh=~modified[first],
    )
    # A run may spell the same letters in several ways; the plainest counts.
    place = (pl.col("first") * 16 + pl.col("stop") - pl.col("first")) * len(letters) + pl.col("letters")
    found = found.with_columns(place=place).sort(pl.col("place") * 256 + 16 * pl.col("inner") + pl.col("skipped") + 64)
    found = found.filter(pl.col("place").diff().ne_missing(0)).with_columns(
        popularity=pl.len().over("letters", "wording").cast(pl.Int64),
        rivals=pl.col("wording").n_unique().over("letters"),
    )
    # Most matches are seen once, and are either cut out of a longer phrase or have only two letters to go by.
    telling = pl.col("complete") & (pl.Series(list(map(len, letters))).gather(found["letters"]) > 2)
    return found.filter((pl.col("popularity") > 1) | telling)


def _written(tokens: Tokens, candidates: pl.DataFrame) -> pl.Series:
    first, stop = candidates["first"].to_numpy(), candidates["stop"].to_numpy()
    owner, at = expand(first, stop - first)
    touching = (at == first[owner]) | (tokens.end[at - 1] == tokens.start[at])
    gaps = pl.Series([" ", "-", ""]).gather(np.where(touching, 2, tokens.flagged(JOINED)[at]))
    pieces = pl.DataFrame({"owner": owner, "piece": gaps + pl.Series(tokens.words).gather(tokens.type[at])})
    return pieces.group_by("owner", maintain_order=True).agg(pl.col("piece").str.join(""))["piece"]


def _shared_documents(tokens: Tokens, uses: Spans, spans: Spans, number: np.ndarray) -> np.ndarray:
    documents = int(tokens.document[-1]) + 1
    pairs = pl.Series(spans.value * documents + tokens.document[spans.first]).unique().to_numpy()
    row, document = np.divmod(pairs, documents)
    used = pl.Series(uses.value * documents + tokens.document[uses.first]).implode()
    return np.bincount(row[pl.Series(number[row] * documents + document).is_in(used).to_numpy()], minlength=len(number))


def _odds() -> pl.Expr:
    """The log odds that a candidate is right: how well its contexts fit, against how easily letters match by chance."""
    by_chance = pl.col("acronym").str.len_chars().replace_strict(_CHANCE_MATCHES, default=2)
    return (
        16 * pl.col("cosine").clip(upper_bound=0.25)
        + 0.35 * pl.col("spelled").clip(upper_bound=50).log()
        + 1.2 * pl.col("complete") * pl.col("fresh")
        # The ST of "ST segment" is no phrase that always stands alone.
        - 6.0 * (pl.col("modifying") + pl.col("complete") - 1.55).clip(0)
        - 2.5 * (pl.col("inner") == LOOSE)
        - 1.2 * (pl.col("inner") == CLIPPED)
        + 1.0 * (pl.col("inner") == REGULAR)
        # Any long word has a few letters in order, so its contexts must be more alike than by chance.
        - 1.5 * ((pl.col("words") == 1) & (pl.col("cosine") < _BY_CHANCE))
        - 0.3 * pl.col("inner").clip(0)
        - 1.2 * pl.col("skipped")
        - 0.75 * pl.max_horizontal("rivals", by_chance).log()
        - 0.5
    )
