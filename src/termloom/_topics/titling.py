"""What each topic could be called: the concepts and leading tokens that its documents have, and others do not.

A candidate's score is its coverage of the topic's typical documents, times a root of how exclusive it is to the topic,
times the merit of its kind. So a title is as narrow as it can be while it still fits most of the topic.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array, hstack

from termloom._concepts import vocabulary
from termloom._english.lists import word_list
from termloom._topics.bags import Bags
from termloom._topics.ranking import Ranking
from termloom._topics.subjects import with_broader

_LEADING = 10  # the tokens that may be in a title
_TRIED, _KEPT = 12, 8  # of a topic's concepts; and of its choices with concepts, and without
_TYPICAL = 3  # the power of its share by which a document stands for a topic
# A topic of common turns of phrase may have a few typical documents on some one subject. So a coverage is at most
# this many times that of all the topic's documents.
_WIDELY = 1.3
# A document is wholly about a concept, or a token, that makes up this share of its own.
_ABOUT_CONCEPT, _ABOUT_TOKEN = 0.1, 0.015
_OPENING_CONCEPTS, _OPENING_TOKENS = 8, 25  # a mention this far into its document weighs half as much as the first
_EXCLUSIVITY = 0.5
_LEAST_COVERAGE = 0.4  # of a title with a concept; one that fits less is likely to be a wrong name
_LEAST_PART = 0.22  # the coverage of each of two concepts
_DONE_IN_MOST = 0.6  # the coverage of surgery, say, in a topic that is surgery of some part
_MERITS = {"problem": 1.0, "procedure": 1.0, "test": 0.85, "drug": 0.8, "phrase": 0.75, "word": 0.5}
_OTHER_KIND, _UNLISTED, _NO_NOUN, _PAIR, _OF_PART = 0.42, 0.8, 0.3, 0.75, 0.8  # merits too
_DEEPER, _DEEPEST = 1.02, 8  # the merit of each concept above a candidate, up to so many
_LEAST_SCORE = 0.2  # of a title with a concept
_STOCK_WORDS = 0.1  # tokens that score less than this are the common wording of notes on many subjects
_BEST_DOCUMENTS, _LEAST_OF_BEST, _RARITY = 15, 0.35, 0.3  # their number, their subject's score, and a power
_BESIDE_CONCEPTS, _VAGUE = 0.7, 0.8  # the merit of a token where there are concepts, and of a concept such as pain
_DENIED = 0.7  # and of a denied finding
_LONGEST_PAIR = 38  # letters
_PAIRING = {"problem", "procedure"}, {"test"}, {"drug"}, {"anatomy"}, {"phrase", "word"}  # kinds that "and" may join
_STEM = 5  # letters


class _Candidate(NamedTuple):
    concept: str | None
    token: str | None
    name: str
    kind: str
    merit: float
    lineage: list[int] | None  # a concept's row, and then the rows of those above it


class _Fit(NamedTuple):
    """How a candidate fits one topic."""

    candidate: _Candidate
    about: np.ndarray  # by document, from 0 to 1
    coverage: float
    exclusivity: float


_Choice = tuple[float, _Candidate, _Candidate | None]


def title_choices(shares: np.ndarray, bags: Bags, items: pl.DataFrame, ranked: Ranking) -> pl.DataFrame:
    """The title_choices table. `shares` is documents by topics."""
    leaders = [tokens[:_LEADING] for tokens, _ in ranked]
    tokens = np.unique(np.concatenate(leaders))
    candidates, about = _candidates(bags, items, tokens)
    # Shares are measured against those of a topic's best documents, since some topics never have a whole one.
    belonging = np.minimum(shares / np.quantile(shares, 1 - 0.1 / shares.shape[1], axis=0), 1).astype(np.float32)
    typical = (shares / shares.max(axis=0)) ** _TYPICAL
    typical = np.stack([typical / typical.sum(axis=0), _WIDELY * shares / shares.sum(axis=0)]).astype(np.float32)
    coverage = np.minimum(about @ typical[0], about @ typical[1])
    exclusivity = ((about @ belonging) / (about.sum(axis=1)[:, None] + 1)) ** _EXCLUSIVITY
    scores = np.array([candidate.merit for candidate in candidates])[:, None] * coverage * exclusivity
    subjects = _subjects_of_best(shares, candidates, about)
    acts = [at for at, candidate in enumerate(candidates) if candidate.concept in word_list("topics.done_to_parts")]

    def fits(places: np.ndarray | list[int], topic: int) -> list[_Fit]:
        rows = zip(places, about[places].toarray(), strict=True)
        return [_Fit(candidates[at], row, coverage[at, topic], exclusivity[at, topic]) for at, row in rows]

    rows = []
    for topic, leading in enumerate(leaders):
        worded = fits(np.searchsorted(tokens, leading), topic)
        named = fits(len(tokens) + np.argsort(-scores[len(tokens) :, topic], kind="stable")[:_TRIED], topic)
        by_concept = [
            *_alone_and_paired(named, typical[..., topic], _LEAST_COVERAGE, _LEAST_PART),
            *_of_parts(fits(acts, topic), named, typical[..., topic]),
        ]
        by_concept = [choice for choice in by_concept if choice[0] >= _LEAST_SCORE]
        by_token = _alone_and_paired(worded, typical[..., topic], 0, 0)
        for score, one, other in _best([*_best(by_concept)[:_KEPT], *_best(list(by_token))[:_KEPT]]):
            second = (other.concept, other.token) if other else (None, None)
            rows.append((topic + 1, round(float(score), 4), False, one.concept, one.token, *second))
        if subjects[topic]:
            rows.append((topic + 1, _STOCK_WORDS, True, subjects[topic], None, None, None))
    names = dict.fromkeys(("concept", "token", "and_concept", "and_token"), pl.String)
    schema = {"topic_id": pl.Int64, "score": pl.Float64, "among_others": pl.Boolean} | names
    return pl.DataFrame(rows, schema, orient="row")


def _subjects_of_best(shares: np.ndarray, candidates: list[_Candidate], about: csr_array) -> list[str | None]:
    """For each topic, the concept that its best documents share, if they do. It comes before stock words."""
    is_best = np.zeros(shares.shape, np.float32)
    np.put_along_axis(is_best, np.argsort(-shares, axis=0, kind="stable")[:_BEST_DOCUMENTS], 1, axis=0)
    merits = np.array([one.merit * (one.concept is not None) for one in candidates])
    scores = (merits * (1 - about.mean(axis=1) ** _RARITY))[:, None] * (about @ is_best) / _BEST_DOCUMENTS
    return [candidates[some.argmax()].concept if some.max() >= _LEAST_OF_BEST else None for some in scores.T]


def _best(choices: list[_Choice]) -> list[_Choice]:
    return sorted(choices, key=lambda choice: -choice[0])


def _alone_and_paired(fits: list[_Fit], typical: np.ndarray, least: float, least_part: float) -> Iterator[_Choice]:
    """Each candidate with the `least` coverage, and each two that have it between them."""
    fits = sorted((fit for fit in fits if fit.candidate.merit), key=lambda fit: -fit.coverage)
    for fit in fits:
        if fit.coverage >= least:
            yield fit.candidate.merit * fit.coverage * fit.exclusivity, fit.candidate, None
    for one, other in combinations([fit for fit in fits if fit.coverage >= least_part], 2):
        if _may_pair(one.candidate, other.candidate):
            coverage = (typical @ np.maximum(one.about, other.about)).min()
            worth = np.average(
                [fit.candidate.merit * fit.exclusivity for fit in (one, other)],
                weights=[one.coverage + 1e-9, other.coverage],
            )
            if coverage >= least:
                yield _PAIR * coverage * worth, one.candidate, other.candidate


def _may_pair(one: _Candidate, other: _Candidate) -> bool:
    """Two must be short and of like kinds, and share no word. Neither may be a kind of the other."""
    if one.lineage and other.lineage and (one.lineage[0] in other.lineage or other.lineage[0] in one.lineage):
        return False
    if len(one.name + other.name) > _LONGEST_PAIR:
        return False
    first, second = ({word[:_STEM] for word in some.name.lower().split()} for some in (one, other))
    return first.isdisjoint(second) and any({one.kind, other.kind} <= kinds for kinds in _PAIRING)


def _of_parts(acts: list[_Fit], fits: list[_Fit], typical: np.ndarray) -> Iterator[_Choice]:
    """Titles such as "Surgery of the foot", for which the documents' own procedures are too various."""
    for act in acts:
        if (done := (typical @ (act.about > 0)).min()) >= _DONE_IN_MOST and act.coverage >= _LEAST_COVERAGE:
            for part in fits:
                if part.candidate.kind == "anatomy" and done * part.coverage >= _LEAST_COVERAGE:
                    yield _OF_PART * done * part.coverage * part.exclusivity**0.5, act.candidate, part.candidate


def _candidates(bags: Bags, items: pl.DataFrame, tokens: np.ndarray) -> tuple[list[_Candidate], csr_array]:
    """The `tokens` and then the concepts; and those by documents, from 0 to 1 as the document is about each."""
    candidates, beside = [], 1 if bags.subjects is None else _BESIDE_CONCEPTS
    for token, term, is_noun, is_denied in items[tokens]["token", "term", "noun", "negated"].rows():
        kind = "phrase" if "_" in token else "word"
        merit = beside * _MERITS[kind] * (1 if is_noun else _NO_NOUN) * (_DENIED if is_denied else 1)
        candidates.append(_Candidate(None, token, term, kind, merit, None))
    about = [_about(_emphasis(bags, _OPENING_TOKENS)[:, tokens], _ABOUT_TOKEN)]
    if bags.subjects is not None:
        emphasis = with_broader(_emphasis(bags.subjects, _OPENING_CONCEPTS))
        rows = np.flatnonzero(np.bincount(emphasis.indices) > 1)
        candidates += _concepts(pl.Series("row", rows, pl.UInt32))
        about.append(_about(emphasis[:, rows], _ABOUT_CONCEPT))
    return candidates, hstack(about, format="csr").T.tocsr()


def _concepts(rows: pl.Series) -> list[_Candidate]:
    known = vocabulary()
    lineages = known.ancestry(rows).sort(pl.col("above") != pl.col("row")).group_by("row").agg(lineage="above")
    table = known.concepts[rows].with_columns(rows).join(lineages, on="row", maintain_order="left")
    merit = pl.col("kind").replace_strict(_MERITS, default=_OTHER_KIND, return_dtype=pl.Float64)
    merit *= pl.when("listed").then(1).otherwise(_UNLISTED)  # an ontology's own names are often no clinician's
    merit *= _DEEPER ** (pl.col("lineage").list.len().clip(None, _DEEPEST).cast(pl.Int64) - 3)
    merit *= pl.when(pl.col("concept").is_in(word_list("topics.vague_concepts"))).then(_VAGUE).otherwise(1)
    merit *= ~pl.col("concept").is_in(word_list("topics.filing_concepts"))
    described = table.select("concept", pl.lit(None), "name", "kind", merit.alias("merit"), "lineage")
    return [_Candidate(*row) for row in described.rows()]


def _emphasis(bags: Bags, opening: int) -> csr_array:
    """Each token's share of its document. Those in its `opening` weigh most, since a text states its subject first."""
    document = bags.document
    weights = opening / (opening + np.arange(len(document)) - bags.bounds[document])
    weights /= np.bincount(document, weights)[document]
    return csr_array((weights.astype(np.float32), (document, bags.tokens)), (len(bags), bags.size))


def _about(emphasis: csr_array, enough: float) -> csr_array:
    """Each share as a part of what is `enough`, and 1 at most."""
    return (emphasis / np.float32(enough)).minimum(1)
