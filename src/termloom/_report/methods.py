"""A paragraph that says how a run was made, for a paper's methods section."""

from __future__ import annotations

from termloom._store.result import Result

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
_EMBEDDINGS = {
    "ppmi": "a PPMI-SVD embedding of the corpus",
    "fasttext": "fastText vectors trained on the corpus",
    "skipgram": "skip-gram vectors trained on the corpus",
    "vectors": "pretrained word vectors",
    "encoder": "a pretrained sentence encoder",
}


def methods(result: Result) -> tuple[str, list[str]]:
    """The paragraph, and the works that its numbers cite."""
    summary, settings, references = result.summary, result.settings, []

    def cite(work: str) -> str:
        references.extend([work] * (work not in references))
        return f"[{references.index(work) + 1}]"

    corpus, published = summary["corpus"], settings["preset"] == "published"
    sentences = [
        f"We analysed {corpus['distinct']:,} distinct documents ({summary['text']['words']:,} words) "
        f"with termloom {result.versions['termloom']}"
        + (", applying a model that had been fitted on other documents." if result.kind == "apply" else "."),
        f"Terms and their variants were recognised without supervision by the FlexiTerm method {cite(_FLEXITERM)}, "
        + ("and ranked by C-value." if published else "and ranked by frequency, nesting, spread and specificity."),
    ]
    if settings["acronyms"] != "implicit":
        sentences.append(f"Acronyms defined in brackets were found after Schwartz and Hearst {cite(_ACRONYMS)}.")
    if settings["acronyms"] != "explicit":
        sentences.append("Undefined acronyms were matched to phrases of the corpus by their letters and contexts.")
    if summary.get("screen", {}).get("words"):
        sentences.append("Passages that an earlier document had word for word were counted once.")
    sentences.append("Negated and uncertain mentions were flagged by cue phrases.")
    sentences += ["A lexicon supplied further terms."] * bool(settings["lexicon"])
    sentences += ["The results were then corrected through an edits file."] * bool(settings["edits"])
    if topics := summary.get("topics"):
        model, work = _MODELS[settings["promotion"]]
        sample = f" on a random sample of {topics['fitted_documents']:,} documents" * topics["sampled"]
        sentences.append(
            f"We fitted {topics['topics']} topics over {summary['vocabulary']['size']:,} words and phrases{sample} "
            f"with {model} {cite(work)}, by {settings['iterations']:,} Gibbs sweeps (seed {settings['seed']})."
        )
        if work == _CONTEXT_GPU:
            both = " and in latent semantic analysis" * (settings["promotion"] == "context")
            sentences.append(
                f"Tokens promoted their neighbours in {_EMBEDDINGS[summary['context']['embedding']]}{both}."
            )
        sentences += _steering(result)
        sentences.append(f"Mean UMass coherence {cite(_URN)} of the top ten tokens was {topics['umass']:.1f}.")
    return " ".join(sentences), references


def _steering(result: Result) -> list[str]:
    """Sentences on what shaped the topics besides the sampler."""
    topics, sentences = result.summary["topics"], []
    if topics["leaning"]:
        space = "a sentence encoder's space and " if result.has("probe") else ""
        sentences.append(f"Each document's prior leant towards its cluster in {space}latent semantic space.")
    if topics["themes"]:
        sentences.append(f"{len(topics['themes'])} of the topics were seeded with phrases.")
    if topics["carried"]:
        sentences.append(f"{topics['carried']} of the topics were carried on from a fit to the earlier documents.")
    elif result.settings["topics"] == "auto":
        sentences.append("The number of topics was chosen on held-out documents.")
    if (shown := result.table("topics").height) < topics["topics"]:
        sentences.append(f"Hiding and merging then left {shown}; the coherence is that of all the fitted topics.")
    return sentences
