"""A paragraph that says how a run was made, for a paper's methods section. It claims only what the run shows."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import polars as pl

from termloom._query import Result
from termloom._query.cohorts import listed
from termloom._query.groups import NO_VALUE
from termloom._query.periods import dated_periods, stray_periods
from termloom._settings.resolve import Option, options
from termloom._settings.spec import SAME
from termloom._store import StoredShard
from termloom._text.counts import document_sizes
from termloom._text.sections import only_sections

Cite = Callable[[str], str]  # takes a work, and gives its number in brackets

_FLEXITERM = (
    "Spasić I, Greenwood M, Preece A, Francis N, Elwyn G. FlexiTerm: a flexible term recognition method. "
    "Journal of Biomedical Semantics 2013;4:27."
)
_ACRONYMS = (
    "Schwartz AS, Hearst MA. A simple algorithm for identifying abbreviation definitions in biomedical text. "
    "Pacific Symposium on Biocomputing 2003:451-62."
)
_LDA = "Blei DM, Ng AY, Jordan MI. Latent Dirichlet allocation. Journal of Machine Learning Research 2003;3:993-1022."
_URN = (
    "Mimno D, Wallach HM, Talley E, Leenders M, McCallum A. Optimizing semantic coherence in topic models. "
    "EMNLP 2011:262-72."
)
_CONTEXT_GPU = (
    "Pergola G, He Y, Lowe D. Topical phrase extraction from clinical reports by incorporating both local and "
    "global context. AAAI Workshop on Health Intelligence 2018."
)
_MODELS = {
    "context": ("the context-aware generalised Pólya urn model", _CONTEXT_GPU),
    "local": ("a generalised Pólya urn model with local context only", _CONTEXT_GPU),
    "cooccurrence": ("the co-occurrence Pólya urn model", _URN),
    "none": ("latent Dirichlet allocation", _LDA),
}
_SENSE_SOURCES = {
    "inferred": "phrases of the corpus that fitted their letters and contexts",
    "glossary": "termloom's clinical glossary",
    "list": "a list of our own",
}
_EMBEDDINGS = {
    "ppmi": "a PPMI-SVD embedding of the corpus",
    "fasttext": "fastText vectors trained on the corpus",
    "skipgram": "skip-gram vectors trained on the corpus",
    "vectors": "pretrained word vectors",
    "encoder": "a pretrained sentence encoder",
}


def methods(result: Result, groups: pl.DataFrame) -> tuple[str, list[str]]:
    """The paragraph, and the works that its numbers cite. It names no file, column or value of the user's.

    `groups` are those that the report shows, so that a shared copy gives away no date that it withholds.
    """
    references: list[str] = []

    def cite(work: str) -> str:
        if work not in references:
            references.append(work)
        return f"[{references.index(work) + 1}]"

    parts = [_documents(result), _dates(result, groups), _left_out(result), _terms(result, cite), _topics(result, cite)]
    parts += [_comparisons(result, groups), _edits(result), _options(result)]
    return " ".join(sentence for part in parts for sentence in part), references


def _documents(result: Result) -> Iterator[str]:
    summary = result.summary
    documents, words = summary["corpus"]["distinct"], summary["text"]["words"]
    patients = f" of {count:,} patients" if (count := summary["counts"]["patients"]) else ""
    applying = ", applying a model that had been fitted beforehand" if result.kind == "apply" else ""
    program = f"termloom {result.versions['termloom']}{applying}"
    if sections := summary["rules"]["sections"]:
        having, read = map(sum, zip(*result.map_shards(_size_of_sections, sections), strict=True))
        yield f"The corpus had {documents:,} distinct documents{patients}."
        yield (
            f"We analysed only the {listed(sections)} sections, which {having:,} of the documents had "
            f"({read:,} words), with {program}."
        )
    else:
        yield f"We analysed {documents:,} distinct documents ({words:,} words){patients} with {program}."


def _size_of_sections(shard: StoredShard, sections: list[str]) -> tuple[int, int]:
    """The counted documents that have words in these sections, and those words."""
    words = document_sizes(only_sections(shard.tagged, sections), shard.counted)["words"].filter(shard.counted)
    return int((words > 0).sum()), int(words.sum())


def _dates(result: Result, groups: pl.DataFrame) -> Iterator[str]:
    periods, strays = dated_periods(groups), stray_periods(groups)
    if periods.is_empty():
        return
    first, last = periods.filter(~pl.col("value").is_in(strays))["value"].gather([0, -1])
    exceptions = []
    if strays:
        count = periods.filter(pl.col("value").is_in(strays))["documents"].sum()
        exceptions.append(f"{count:,} from {listed(strays)}")
    if undated := groups.filter(by="period", value=NO_VALUE)["documents"].sum():
        exceptions.append(f"{undated:,} with no date")
    if groups.filter(by="period").height < result.table("groups").filter(by="period").height:
        exceptions.append("any in periods that this copy withholds")
    span = first if first == last else f"{first} to {last}"
    yield f"The documents dated from {span}" + (f", apart from {listed(exceptions)}." if exceptions else ".")


def _left_out(result: Result) -> Iterator[str]:
    summary = result.summary
    corpus = summary["corpus"]
    if corpus["duplicates"]:
        yield f"Exact repeats ({corpus['duplicates']:,}) were counted once."
    if summary.get("screen", {}).get("words"):
        yield "Passages that an earlier document had word for word were counted once."
    if corpus["left_out"]:
        yield f"Other rows of the input ({corpus['left_out']:,}) were left out by their metadata."
    if corpus["empty"]:
        yield f"Empty documents ({corpus['empty']:,}) were left out."
    if corpus["skipped"]:
        counts = "; ".join(f"{kind}: {count:,}" for kind, count in corpus["skipped"].items())
        yield f"Some of the input was skipped ({counts})."


def _comparisons(result: Result, groups: pl.DataFrame) -> Iterator[str]:
    if groups.is_empty():
        return
    compared = listed([f"{by}s" for by in groups["by"].unique().sort()])
    if "topics" in result.summary:
        clustered = result.summary["counts"]["patients"]
        errors = "allowed for clustering by patient" if clustered else "took the documents as independent"
        yield (
            f"We compared {compared} by each topic's mean share of a document. The 95% intervals were t intervals, "
            f"from standard errors that {errors}. They left out the topic model's own uncertainty."
        )
    yield (
        f"The distinctive terms of {compared} were ranked by a two-proportion z score of the documents that had them "
        "as present, with no correction for multiple comparisons."
    )


def _terms(result: Result, cite: Cite) -> Iterator[str]:
    settings = result.settings
    yield (
        f"Terms and their variants were recognised without supervision by a method adapted from FlexiTerm "
        f"{cite(_FLEXITERM)}, and ranked by "
        + ("C-value" if settings["preset"] == "published" else "a fitted score of their frequency, contexts and words")
        + (", weighted by inverse document frequency." if settings["idf"] else ".")
    )
    if settings["lexicon"] and result.table("named_terms")["in_lexicon"].any():
        yield "A lexicon supplied known terms."

    sources = set(result.table("acronyms")["source"])
    used = [way for source, way in _SENSE_SOURCES.items() if source in sources]
    if "defined" in sources:
        used.insert(0, f"definitions in brackets, by a method adapted from Schwartz and Hearst {cite(_ACRONYMS)}")
    if used:
        yield f"Abbreviations were resolved from {'; from '.join(used)}."
    yield "Cue phrases and headings marked mentions as negated, uncertain, hypothetical, past or someone else's."


def _topics(result: Result, cite: Cite) -> Iterator[str]:
    summary, settings = result.summary, result.settings
    if "topics" not in summary:
        return
    topics, size, linked = (
        summary["topics"],
        summary["vocabulary"]["size"],
        summary["context"]["tokens_with_neighbours"],
    )
    promotion = settings["promotion"] if linked else "none"
    model, work = _MODELS[promotion]
    sweeps = result.table("trace")["iteration"][-1]
    fitted = "The model had" if result.kind == "apply" else "We fitted"
    sample = f" on a random sample of {topics['fitted_documents']:,} documents" if topics["sampled"] else ""
    yield (
        f"{fitted} {topics['topics']} topics over {size:,} words and phrases{sample}, by a method adapted from {model} "
        f"{cite(work)}, with {sweeps:,} sweeps of batched Gibbs sampling (seed {settings['seed']})."
    )
    if work == _CONTEXT_GPU:
        spaces = _EMBEDDINGS[summary["context"]["embedding"]]
        if promotion == "context":
            spaces += " and in latent semantic analysis"
        yield f"Of those tokens, {linked:,} promoted their neighbours in {spaces}."
    elif promotion != settings["promotion"]:
        yield "No token had a neighbour to promote."
    if dropped := summary["vocabulary"]["dropped_commonest"]:
        but = " other than findings" if settings["drop_commonest"] is None and result.has("concepts") else ""
        yield f"We left out {dropped:,} of the commonest words{but}."
    if settings["drop_negated"]:
        yield "Negated mentions were left out of the topics."
    yield from _steering(result)
    yield f"Mean UMass coherence {cite(_URN)} of the fitted topics' top ten tokens was {topics['umass']:.1f}."


def _steering(result: Result) -> Iterator[str]:
    """What shaped the topics besides the sampler."""
    topics = result.summary["topics"]
    if topics["leaning"]:
        space = "a sentence encoder's space and " if result.has("probe") else ""
        yield f"Each document's prior leant towards its cluster in {space}latent semantic space."
        if result.table("guide")["concept"].is_not_null().any():
            yield "That space also had the clinical concepts that each document affirmed, and those above them."
    if topics["themes"]:
        yield f"{len(topics['themes'])} of the topics were seeded with phrases."
    if topics["carried"]:
        yield f"{topics['carried']} of the topics were carried on from a fit to the earlier documents."
    elif result.settings["topics"] == "auto":
        yield "The number of topics was chosen on held-out documents."
    if (shown := result.table("topics").height) < topics["topics"]:
        yield f"Hiding and merging then left {shown} topics."


def _edits(result: Result) -> Iterator[str]:
    """Counted by their effects, since an edit may match nothing."""
    if not result.edits:
        return
    members, named = result.table("members"), result.table("named_terms")
    refused = " ".join(result.stages["dictionary"].record["private_warnings"])
    effects = {
        "terms rejected": result.table("entries").join(members, on="key", how="anti").height,
        "terms merged into others": members["merged"].sum(),
        "terms renamed": named.filter(pl.col("term") != pl.col("written")).height,
        "variants split off": sum(phrase not in refused for phrase in result.edits.get("split", [])),
        "senses set": result.table("acronyms").filter(source="edit").height,
        "topics named": len(result.summary["names"]["named_topics"]),
    }
    if counted := [f"{effect}: {count:,}" for effect, count in effects.items() if count]:
        yield f"We corrected the results ({'; '.join(counted)})."
    else:
        yield "The run was given a file of corrections."


def _options(result: Result) -> Iterator[str]:
    """Every setting that can change the results, and is not at its default."""
    preset, given = result.settings["preset"], []
    for option in options():
        if option.group in ("reading", "machine") or option.name == "edits" or option.name not in result.settings:
            continue
        value, usual = result.settings[option.name], option.default
        if preset == "published" and option.spec.published is not SAME:
            usual = option.spec.published
        if value != usual and value != []:
            given.append(_as_typed(option, value))
    yield f"Settings were the defaults, apart from {listed(given)}." if given else "All settings were the defaults."


def _as_typed(option: Option, value: Any) -> str:
    if value is False:
        return option.flag.replace("--", "--no-")
    return option.flag if value is True or option.holds_names else f"{option.flag} {value}"
