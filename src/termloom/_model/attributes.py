"""What is known of a mention besides its place.

An attribute that is declared and set here reaches the mentions table, concordances, a cohort's evidence, the exports
of those tables and the spaCy component. One that is true or false also reaches the report's page, as a bit.
"""

from __future__ import annotations

import polars as pl

from termloom._concepts import NAMES_LACK
from termloom._model.shard import Shard
from termloom._qualify.scopes import with_flags
from termloom._settings.cues import ABSENT, FLAGS
from termloom._text.sections import section_names

ATTRIBUTES: dict[str, pl.DataType] = {
    **dict.fromkeys(FLAGS, pl.Boolean()),
    "cue": pl.String(),  # the words that set its flags
    "section": pl.String(),
    "in_abbreviation": pl.Boolean(),  # it is part of a long form, as "heart failure" is in CHF
}
IS_PRESENT = ~pl.any_horizontal(ABSENT)  # the patient has or had it


def with_attributes(spans: pl.DataFrame, shard: Shard) -> pl.DataFrame:
    """Add a column for each attribute to some of a shard's spans, whether they are terms' or were searched for."""
    flagged = with_flags(spans, shard["scopes"]).with_columns(section_names(spans["section"]))
    if "use" in spans.columns:  # the "no" of "no appetite" is the concept's own
        flagged = flagged.with_columns(pl.col("negated") & pl.col("use").ne_missing(NAMES_LACK))
    return flagged
