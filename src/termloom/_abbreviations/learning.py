"""Learning a corpus's senses: which there are, where each is used, and how common each is here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from termloom._abbreviations.clippings import infer_clippings
from termloom._abbreviations.contexts import Profiles, context_vectors
from termloom._abbreviations.implicit import infer_by_verbs, infer_senses, possible_acronyms
from termloom._abbreviations.inventory import Inventory
from termloom._abbreviations.names import names_of
from termloom._abbreviations.priors import LEAST_UNKNOWN
from termloom._abbreviations.register import register_of
from termloom._abbreviations.senses import Odds, Senses
from termloom._settings.edits import Edits
from termloom._settings.presets import SenseMethod
from termloom._settings.terms import TermSettings
from termloom._text.phrases import PhraseIndex
from termloom._text.spans import Spans, expand
from termloom._text.spelling import Speller
from termloom._text.tokens import SENTENCE_START, Tokens

_MOST_CONTEXTS = 100  # of one long form; more add nothing to its profile
_UNSEEN_USES, _ROUNDS = 3.0, 3  # a sense's weight starts as if from this many uses
# Of a site's own sense: what a document counts against it if it shows no role, and for it if it has no cue.
_NO_ROLE, _NO_CUE, _LEAST_ODDS = 0.1, 0.08, 0.7
_CLEAR_PRIOR, _LEAST_CUE = 0.85, 0.9  # a sense as likely as this needs no cue; log odds
_LEAST_FOREIGN = 2  # documents
_LEAST_RIVAL = 0.985  # a prior below which a sense has rivals


@dataclass(frozen=True)
class Corpus:
    sample: Tokens  # some of its documents, with bases for lemmas
    words: pl.DataFrame  # the whole corpus's `count` and `in_prose` of each `text` and `lemma`
    frequency: Mapping[str, int]  # of each base
    definitions: pl.DataFrame  # the `documents` that give each `acronym` each `long_form`
    speller: Speller
    in_lexicon: Sequence[str]  # the acronyms that the user's lexicon lists


def learn_senses(
    corpus: Corpus, listed: Sequence[tuple[str, str]], edits: Edits, settings: TermSettings, method: SenseMethod
) -> tuple[Senses, bool]:
    """The senses, still unweighted, and whether the glossary is among them. `listed` is the user's own list."""
    inventory, register = Inventory(corpus.speller), register_of(corpus.words)
    suits = register.clinical and settings.acronyms != "explicit"
    uses_glossary = settings.glossary == "clinical" or (settings.glossary == "auto" and suits)
    if uses_glossary:
        inventory.add_glossary(register)
        inventory.choose_wordings(_frequencies(inventory.wordings(), corpus.sample))
    if settings.acronyms != "implicit":
        inventory.add_definitions(corpus.definitions)
    inventory.add_lexicon(corpus.in_lexicon)
    if settings.acronyms != "explicit":
        frequency = corpus.frequency
        undefined = possible_acronyms(corpus.words, settings.min_acronym_frequency)
        if undefined := [acronym for acronym in undefined if not inventory.is_settled(acronym)]:
            infer = infer_by_verbs if method.inference == "verbs" else infer_senses
            inventory.add_guesses(infer(corpus.sample, undefined, frequency))
        if method.inference == "contexts" and not register.research:
            inventory.add_guesses(infer_clippings(corpus.sample, corpus.words, frequency, inventory.names()))
    if method.one_sense_in_a_corpus:
        inventory.keep_commonest()
    inventory.add_users(listed, "list", "in your abbreviation list")
    inventory.add_users(list(edits.acronyms.items()), "edit", "set by your edits")

    senses = Senses(inventory.table(), Profiles.empty(), corpus.speller)
    return senses.with_profiles(_profiles(senses, corpus)), uses_glossary


def _frequencies(phrases: list[str], tokens: Tokens) -> dict[str, int]:
    index = PhraseIndex([phrase.split(" ") for phrase in phrases])
    found = index.find(tokens.hashed(tokens.lemmas), tokens.flagged(SENTENCE_START))
    return dict(zip(phrases, np.bincount(found.value, minlength=len(phrases)).tolist(), strict=True))


def _profiles(senses: Senses, corpus: Corpus) -> Profiles:
    """The contexts of each long form, for the senses that context has to decide."""
    table, sample = senses.table, corpus.sample
    texts = corpus.words.filter(pl.col("text").str.len_chars() < 12)["text"]
    in_use = names_of(table["acronym"]).is_in(names_of(texts).implode())
    in_use |= table["acronym"].str.contains(r"[^\p{L}\p{N}]")
    rivalled = pl.col("words").is_not_null() & (pl.col("prior") < _LEAST_RIVAL) & (pl.len().over("acronym") > 1)
    contested = np.flatnonzero(table.select(rivalled & in_use).to_series())
    if not len(contested) or not len(sample):
        return Profiles.empty()
    spelled, long_form = senses.long_form_uses(sample)
    spelled = spelled.where(np.isin(spelled.value, long_form[contested]))
    place = pl.DataFrame({"form": spelled.value}).select(pl.int_range(pl.len()).over("form")).to_series().to_numpy()
    spelled = spelled.where(place % (np.bincount(spelled.value, minlength=1)[spelled.value] // _MOST_CONTEXTS + 1) == 0)
    contested = contested[np.argsort(long_form[contested], kind="stable")]
    low, high = (np.searchsorted(long_form[contested], spelled.value, side) for side in ("left", "right"))
    span, at = expand(low, high - low)
    spans = Spans(spelled.first[span], spelled.stop[span], contested[at])
    return Profiles.from_vectors(*context_vectors(sample, spans, table.height))


def sense_weights(senses: Senses, samples: Sequence[tuple[Odds, np.ndarray]]) -> np.ndarray:
    """How much commoner each sense is here than its prior says, by a few rounds of expectation-maximisation.

    Where RA is clearly "right atrium" in most of its uses, it probably is in the unclear ones too. Each of the
    `samples` has the odds in some documents, and says of each document whether it counts.
    """

    def uses_of_each(weights: np.ndarray, with_evidence: bool) -> np.ndarray:
        totals = np.zeros(len(weights))
        for odds, counted in samples:
            listed = (odds.row >= 0) & counted[odds.uses["document"].to_numpy()[odds.use]]
            totals += np.bincount(odds.row[listed], odds.shares(weights, with_evidence)[listed], len(weights))
        return totals

    weights = np.ones(senses.table.height)
    expected = uses_of_each(weights, with_evidence=False)
    for _ in range(_ROUNDS):
        weights = (uses_of_each(weights, with_evidence=True) + _UNSEEN_USES) / (expected + _UNSEEN_USES)
    return (weights * _room_left(senses, samples)).round(4)


def _room_left(senses: Senses, samples: Sequence[tuple[Odds, np.ndarray]]) -> np.ndarray:
    """For each sense, the factor that leaves room for a meaning of the site's own.

    Where FSH is a place in most of the documents that show its role, it probably is in those that show none. And
    where NS is in many documents, but hardly ever near a cue of any sense, it probably has none of them.
    """
    table = senses.table
    has_cues = np.append((table["cues"] != "").to_numpy(), [False, False])

    def findings(number: int, odds: Odds, counted: np.ndarray) -> pl.DataFrame:
        def total(values: np.ndarray) -> np.ndarray:
            return np.bincount(odds.use, values, odds.uses.height)

        cued = total(odds.prior * has_cues[odds.row])
        uses = odds.uses.select("document", "name").with_columns(
            sample=number,
            foreign=odds.foreign,
            confirmed=odds.confirmed,
            needs_cue=(cued > 0.5) & (total(odds.prior * odds.prior) < _CLEAR_PRIOR**2),
            has_cue=odds.confirmed | (total((odds.row >= 0) & (odds.evidence > _LEAST_CUE)) > 0),
        )
        return uses.filter(pl.Series(counted[uses["document"].to_numpy()]))

    uses = pl.concat(findings(number, *sample) for number, sample in enumerate(samples))
    doubted = uses.filter(pl.col("foreign") | (pl.col("needs_cue") & ~pl.col("has_cue")))["name"].unique()
    uses = uses.filter(pl.col("name").is_in(doubted.implode()))
    documents = uses.group_by("sample", "document", "name").agg(pl.all().any())
    forms = documents.group_by("name").agg(pl.sum("foreign", "confirmed", "needs_cue", "has_cue"), documents=pl.len())
    foreign, confirmed = pl.col("foreign"), pl.col("confirmed")
    by_roles = (foreign >= _LEAST_FOREIGN) * foreign / (confirmed + _NO_ROLE * (pl.col("documents") - foreign) + 1)
    by_cues = _NO_CUE * pl.col("needs_cue") / (pl.col("has_cue") + 1)
    forms = forms.select("name", odds=pl.max_horizontal(by_roles, by_cues)).filter(pl.col("odds") > _LEAST_ODDS)
    if forms.is_empty():
        return np.ones(table.height)

    known = pl.col("prior").sum().over("acronym")
    factor = ((1 - known).clip(LEAST_UNKNOWN) / known / pl.col("odds")).clip(0.001, 1)
    ours = pl.col("words").is_not_null() & ~pl.col("source").is_in(["list", "edit"])
    table = table.with_columns(name=names_of(table["acronym"])).join(
        forms, on="name", how="left", maintain_order="left"
    )
    return table.select(pl.when(ours).then(factor).fill_null(1)).to_series().to_numpy()
