"""Which of the concepts and terms in documents may have values."""

from __future__ import annotations

from functools import cache

import numpy as np
import polars as pl

from termloom._concepts import MEASURES, NAMES, OTHER_THING, vocabulary
from termloom._english.lists import data_file
from termloom._text.spans import Spans
from termloom._text.tokens import Tokens, count_in, opens_with_digit
from termloom._values.directions import route_words
from termloom._values.lists import listed
from termloom._values.pieces import DRUG, TEST
from termloom._values.quantities import number_words

OXYGEN = "oxygen_therapy"  # a procedure, which has doses as a drug does
_PLACE = "first", "stop"


@cache
def concepts_below(*keys: str) -> frozenset[str]:
    """These too are among them."""
    return frozenset(vocabulary().kinds_of(keys)["concept"])


@cache
def _known() -> pl.DataFrame:
    """Each `concept` that is a test or a drug, or stands for a test, with its `kind` and the concept it `measures`.

    A test that has no number of its own has no kind.
    """
    known, stands_for = vocabulary(), data_file("values")["stands_for"]
    without = concepts_below(*listed("subjects.without_number")) - concepts_below(*listed("subjects.with_number"))
    is_without = pl.col("concept").is_in(without | listed("subjects.groups"))
    own = known.concepts.filter(pl.col("kind").is_in([TEST, DRUG]))
    own = own.select("concept", kind=pl.when(~is_without).then("kind"), measures="concept")
    # Any pain has a score, but the number after "pulmonary hypertension" is no blood pressure.
    signs = dict.fromkeys(concepts_below("pain"), stands_for["pain"]) | stands_for
    signs = pl.DataFrame({"concept": list(signs), "kind": TEST, "measures": list(signs.values())})
    oxygen = pl.DataFrame({"concept": [OXYGEN], "kind": DRUG, "measures": OXYGEN})
    return pl.concat([own, signs, oxygen]).unique("concept", keep="first")


@cache
def level_of(drug: str | None) -> str | None:
    """The concept of a drug's level in the blood, if there is one."""
    return f"{drug}_level" if f"{drug}_level" in _known()["concept"] else None


def is_drug(concept: str | None) -> bool:
    return concept in _known().filter(kind=DRUG)["concept"]


def parts_of(concept: str | None) -> list[str]:
    """The two concepts whose numbers are written together, as in a blood pressure; or none."""
    return data_file("values")["pairs"].get(concept, [])


def measured_as(concept: str) -> tuple[str, list[str]]:
    """The concept under which a concept's numbers are kept, as a fever's are temperatures; and all whose count."""
    concept = next(iter(_known().filter(concept=concept)["measures"]), concept)
    return concept, sorted(concepts_below(concept, *parts_of(concept)))


@cache
def _problems() -> pl.Series:
    return vocabulary().concepts.filter(kind="problem")["concept"].implode()


def find_problem_ends(size: int, concepts: pl.DataFrame, terms: pl.DataFrame) -> np.ndarray:
    """For each of `size` tokens and one more, whether the name of a problem ends before it."""
    ends = np.zeros(size + 1, bool)
    ends[concepts.filter(pl.col("concept").is_in(_problems()), use=NAMES)["stop"].to_numpy()] = True
    ends[terms.filter(kind="problem")["stop"].to_numpy()] = True
    return ends


def find_subjects(tokens: Tokens, concepts: pl.DataFrame, terms: pl.DataFrame) -> pl.DataFrame:
    """The `first`, `stop`, `kind`, `concept` and `is_implied` of the tests and drugs, in order and not overlapping.

    `terms` are spans with their `kind`. One counts only where no concept does.
    """
    spans = _without_directions(_named(tokens, concepts), tokens)
    # "Vitamin D" is a drug and a test. It is read as the drug, whose level it may then turn out to be.
    spans = spans.sort("first", "is_implied", pl.col("kind").ne_missing(DRUG), "concept")
    spans = _joined(spans.unique(_PLACE, keep="first", maintain_order=True))
    spans = spans.filter(Spans.of(spans).longest())

    terms = terms.filter(pl.col("kind").is_in([TEST, DRUG]), "longest").select(*_PLACE, "kind", is_implied=False)
    barred = Spans.of(spans).covers(len(tokens)) | tokens.written(opens_with_digit)
    oxygen = np.flatnonzero(tokens.among({"oxygen", "o2"}) & ~barred)  # alone, it is no wording of its concept
    oxygen_spans = pl.DataFrame({"first": oxygen, "stop": oxygen + 1})
    oxygen_spans = oxygen_spans.with_columns(kind=pl.lit(DRUG), concept=pl.lit(OXYGEN), is_implied=False)
    barred[oxygen] = True
    barred |= tokens.among({*number_words(), *route_words(), *listed("telling.doses"), *listed("roles.reference")})
    first, stop = (terms[bound].to_numpy() for bound in _PLACE)
    is_empty = tokens.among(listed("roles.form") | listed("roles.link"))[first] & (stop - first == 1)
    terms = terms.filter((count_in(barred, first, stop) == 0) & ~is_empty)
    both = pl.concat([spans.drop_nulls("kind"), oxygen_spans, terms], how="diagonal_relaxed").sort("first")
    return _of_other_specimens(both, tokens).select(*_PLACE, "kind", "concept", "is_implied")


def _named(tokens: Tokens, concepts: pl.DataFrame) -> pl.DataFrame:
    """The spans of the known subjects. A problem that is named after its test is one: "an elevated white count"."""
    concepts = concepts.filter(~pl.col("in_abbreviation")).select(*_PLACE, "concept", "use")
    spans = concepts.join(_known(), on="concept", maintain_order="left")
    hidden = spans.filter(pl.col("concept") == pl.col("measures"), use=OTHER_THING, kind=TEST)
    hidden = hidden.join(concepts.filter(pl.col("concept").is_in(_problems()), use=NAMES), on=_PLACE, how="semi")
    is_change = tokens.among(listed("roles.change"))  # "weight loss" is not followed by a weight
    hidden = hidden.filter(count_in(is_change, *(hidden[bound].to_numpy() for bound in _PLACE)) == 0)
    spans = pl.concat([spans.filter(pl.col("use").is_in([NAMES, MEASURES])), hidden])
    return spans.select(*_PLACE, "kind", is_implied=pl.col("concept") != pl.col("measures"), concept="measures")


def _without_directions(spans: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """ "Aspirin 81 mg" and "IV antibiotics" are wordings of concepts, but their doses and routes are wanted too."""
    first, stop = (spans[bound].to_numpy() for bound in _PLACE)
    is_long_drug = spans["kind"].eq_missing(DRUG).to_numpy() & (stop - first > 1)
    dose = tokens.written(opens_with_digit) & tokens.after(tokens.among({"mg"}))
    spans = spans.with_columns(first=first + (is_long_drug & tokens.among(route_words())[first]))
    return spans.filter(~(is_long_drug & (dose[first] | dose[stop - 1])))


def _joined(spans: pl.DataFrame) -> pl.DataFrame:
    """ "Hemoglobin A1c" and "A1c level" overlap, and are one name. `spans` are ordered by their starts."""
    spans = spans.sort("concept", maintain_order=True)
    is_same = pl.col("concept") == pl.col("concept").shift()
    run = (~is_same | (pl.col("first") >= pl.col("stop").shift())).fill_null(True).cum_sum()
    return spans.group_by(run=run).agg(pl.exclude("stop").first(), pl.max("stop")).sort("first", "run")


def _of_other_specimens(subjects: pl.DataFrame, tokens: Tokens) -> pl.DataFrame:
    """ "Pleural glucose" is no blood glucose, so it is a subject of its own with no concept."""
    first, stop = subjects["first"].to_numpy(), subjects["stop"].to_numpy()
    follows = tokens.before(tokens.among(listed("subjects.other_specimens")))[first]
    follows &= (tokens.sentence[first] == tokens.sentence[first - 1]) & (first != np.roll(stop, 1))
    is_other = pl.lit(pl.Series(follows)) & (pl.col("kind") == TEST) & ~pl.col("is_implied")
    return subjects.with_columns(first=pl.col("first") - is_other, concept=pl.when(~is_other).then("concept"))
