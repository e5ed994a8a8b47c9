"""The lexicon stage: the few entries of a perhaps huge lexicon that bear on these documents."""

from __future__ import annotations

import polars as pl

from termloom._corpus.lexicons import lexicon_files, read_lexicons
from termloom._corpus.word_lists import read_abbreviations
from termloom._english.glossary import glossary
from termloom._english.words import lemma
from termloom._pipeline.job import Job
from termloom._pipeline.loading import load_speller
from termloom._pipeline.text import word_counts
from termloom._store.layout import empty
from termloom._terms.lexicon import relevant_entries


def read_lexicon(job: Job) -> None:
    settings, edits = job.settings.terms, job.edits
    long_forms = [*edits.acronyms.values(), *(edit["means"] for edit in edits.senses)]
    keyed = [lexicon_files(settings.lexicon), settings.abbreviations, long_forms] if settings.lexicon else None
    stage = job.stage("lexicon", job.stages["words"], keyed)
    if stage.finished:
        return
    entries = empty("relevant_entries")
    if settings.lexicon:
        job.progress("Reading the lexicon", 0, 0)
        # An entry may stand in the notes only as an abbreviation.
        long_forms += [wording for entry in glossary() for wording in entry.wordings]
        long_forms += [pair[1] for pair in read_abbreviations(settings.abbreviations)] if settings.abbreviations else []
        written = word_counts(job)["text"].append(pl.Series(long_forms)).str.extract_all(r"[\p{L}\p{M}\p{N}]+")
        speller = load_speller(job.stages["words"])
        bases = set(speller.bases(map(lemma, written.explode().drop_nulls().unique())))
        entries = relevant_entries(read_lexicons(settings.lexicon), speller, bases)
    stage.write("relevant_entries", entries)
    stage.finish()
