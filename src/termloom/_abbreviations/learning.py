"""One table of senses from definitions, inference, the user's list and their edits."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from rapidfuzz import fuzz
from rapidfuzz.utils import default_process

from termloom._abbreviations.contexts import Profiles, context_vectors
from termloom._abbreviations.implicit import INFERRED, infer_by_verbs, infer_senses, possible_acronyms
from termloom._abbreviations.senses import SENSE_COLUMNS, Senses, acronym_name, meaning, singular
from termloom._english.words import COMMON_WORD, zipf
from termloom._settings.edits import Edits
from termloom._settings.presets import SenseMethod
from termloom._settings.terms import TermSettings
from termloom._text.analyse import lemmas_of
from termloom._text.counts import base_counts
from termloom._text.spans import Spans, expand
from termloom._text.spelling import Speller
from termloom._text.tokens import Tokens

_SURE, _AHEAD, _LOCAL = 1.0, 0.02, -1.0  # priors: wins anywhere; wins if context is silent; only where defined
_BESIDE_DEFINED, _SAME_SENSE = 0.65, 93


@dataclass
class _Sense:
    long_form: str
    source: str
    confidence: float
    evidence: str
    documents: int = 0


def learn_senses(
    sample: Tokens,
    words: pl.DataFrame,
    speller: Speller,
    definitions: pl.DataFrame,
    listed: Sequence[tuple[str, str]],
    edits: Edits,
    settings: TermSettings,
    method: SenseMethod,
) -> Senses:
    """The senses of a corpus, given a `sample` of its tokens and the counts of all its `words` and `definitions`."""
    sample = replace(sample, lemmas=speller.bases(sample.lemmas))
    undefined = [] if settings.acronyms == "explicit" else possible_acronyms(words, settings.min_acronym_frequency)
    infer = infer_by_verbs if method.inference == "verbs" else infer_senses
    inferred = infer(sample, undefined, base_counts(words, speller)) if undefined else pl.DataFrame(schema=INFERRED)
    if settings.acronyms == "implicit":
        definitions = definitions.clear()
    return _tabulate(sample, speller, undefined, definitions, inferred, listed, edits, method.one_sense_in_a_corpus)


def _tabulate(
    sample: Tokens,
    speller: Speller,
    undefined: Sequence[str],
    definitions: pl.DataFrame,
    inferred: pl.DataFrame,
    listed: Sequence[tuple[str, str]],
    edits: Edits,
    one_sense: bool,
) -> Senses:
    """`definitions` counts `documents` by acronym and long form. `undefined` acronyms get a row even with no sense."""
    senses: dict[str, dict[str, _Sense]] = defaultdict(dict)
    spellings: dict[str, Counter[str]] = defaultdict(Counter)

    def add(acronyms: Sequence[str], found: Sequence[_Sense]) -> None:
        for acronym, sense, words in zip(acronyms, found, lemmas_of([s.long_form for s in found]), strict=True):
            spellings[acronym_name(acronym)][singular(acronym)] += sense.documents
            if key := meaning(speller.bases(words)):
                known = senses[acronym_name(acronym)].setdefault(key, sense)
                known.documents += sense.documents * (known is not sense)

    ranked = definitions.sort("documents", "acronym", "long_form", descending=[True, False, False])
    add(
        ranked["acronym"].to_list(),
        [_Sense(_plain(form), "defined", 1, "", n) for form, n in ranked["long_form", "documents"].rows()],
    )
    add(
        [acronym for acronym, _ in listed], [_Sense(form, "list", 1, "in your abbreviation list") for _, form in listed]
    )
    guesses = [
        row for row in inferred.rows() if all(_may_join(row[1], row[2], known) for known in senses[row[0]].values())
    ]
    add(
        [row[0] for row in guesses], [_Sense(form, "inferred", confidence, why) for _, form, confidence, why in guesses]
    )
    add(undefined, [_Sense("", "", 0, "") for _ in undefined])
    for name in senses if one_sense else ():
        senses[name] = dict(sorted(senses[name].items(), key=lambda item: -item[1].documents)[:1])
    fixed = edits.acronyms
    for acronym in fixed:
        senses[acronym_name(acronym)].clear()
    add(list(fixed), [_Sense(form.strip(), "edit", 1, "set by your edits") for form in fixed.values()])

    rows: list[tuple[object, ...]] = []
    written = []
    for name in sorted(filter(_can_be_told, spellings)):
        acronym = spellings[name].most_common(1)[0][0]
        written += [(spelling, len(rows)) for spelling in sorted(spellings[name])]
        rows.append((acronym, None, "unresolved", 0.0, "no long form fits well enough", 0.0))
        rows += [(acronym, *_described(name, sense, list(senses[name].values()))) for sense in senses[name].values()]
    table = pl.DataFrame(rows, schema=SENSE_COLUMNS, orient="row")
    key = pl.format("{}:{}", "acronym", pl.col("long_form").str.to_lowercase()).str.replace_all(r"\s+", "_")
    table = table.with_columns(key=key, corrected_to=pl.lit(None, pl.Int64))
    names = pl.DataFrame(written, schema={"spelling": pl.String, "row": pl.Int64}, orient="row")
    bare = Senses(table, names, Profiles.empty(), speller)
    return replace(bare, profiles=_profiles(bare, sample))


def _may_join(long_form: str, confidence: float, known: _Sense) -> bool:
    """Beside a stated sense, an inferred one must be sure, and more than a rewording."""
    return (
        known.source != "list" and confidence >= _BESIDE_DEFINED and fuzz.ratio(long_form, known.long_form.lower()) < 70
    )


def _plain(long_form: str) -> str:
    """Without the capital that opened a sentence."""
    first, *rest = long_form.split()
    named = "'" in first or "’" in first or len(first) == 1 or any(word.istitle() and len(word) > 3 for word in rest)
    return " ".join([first.lower() if first[1:].islower() and first[1] != "-" and not named else first, *rest])


def _can_be_told(name: str) -> bool:
    """A lone letter or a small common word cannot be told from its ordinary uses."""
    return len(name) > 1 and not (name.islower() and zipf(name) >= COMMON_WORD)


def _described(name: str, sense: _Sense, rivals: list[_Sense]) -> tuple[str, str, float, str, float]:
    if sense.source != "defined":
        alone = len(rivals) == 1
        prior = (
            _SURE
            if alone and (sense.source != "inferred" or len(name) > 2)
            else _AHEAD * (sense is rivals[0] and sense.source == "inferred")
        )
        return sense.long_form, sense.source, sense.confidence, sense.evidence, prior
    share = sense.documents / sum(rival.documents for rival in rivals)
    evidence = f"defined in brackets in {sense.documents} document{'s' * (sense.documents > 1)}"
    if zipf(name.lower()) >= COMMON_WORD and not name.isupper():
        prior = _LOCAL
    elif len(rivals) == 1:
        prior = _SURE if len(name) > 2 or sense.documents > 1 else 0.0
    elif all(_agree(sense.long_form, rival.long_form) for rival in rivals):
        prior = _SURE * (sense is max(rivals, key=lambda rival: rival.documents))
    else:
        prior = 5 * _AHEAD * share**4
    return sense.long_form, "defined", 1.0, evidence, prior


def _agree(long_form: str, other: str) -> bool:
    """One is the other with a word more, or respelled. Context cannot tell such senses apart."""
    return fuzz.token_set_ratio(long_form, other, processor=default_process) >= _SAME_SENSE


def _profiles(senses: Senses, sample: Tokens) -> Profiles:
    """The contexts of each long form, for the senses that context has to decide."""
    contested = np.flatnonzero(
        senses.table.select(
            pl.col("long_form").is_not_null() & pl.col("prior").is_between(0, _SURE, "left")
        ).to_series()
    )
    if not len(contested) or not len(sample):
        return Profiles.empty()
    spelled, long_form = senses.long_form_uses(sample)
    contested = contested[np.argsort(long_form[contested], kind="stable")]
    low, high = (np.searchsorted(long_form[contested], spelled.value, side) for side in ("left", "right"))
    span, at = expand(low, high - low)
    spans = Spans(spelled.first[span], spelled.stop[span], contested[at])
    return Profiles.from_vectors(*context_vectors(sample, spans, senses.table.height))
