"""Which concepts stand at the level of the tree that clinicians speak at: "hypertension", not "vascular disease"."""

from __future__ import annotations

from functools import cache

import polars as pl

from termloom._concepts import vocabulary

# A concept is specific if its own words make up enough of the mentions of it and all below it. The more kinds it has,
# the more is asked: a quarter with 50 kinds, so that "pain" and "surgery", which have hundreds, never pass.
_LEAST_OWN_SHARE, _MOST_KINDS = 0.05, 200
_NEARLY_ALL = 0.9  # of a concept's patients; a kind of it that has so many says the same more exactly


def stands_alone() -> pl.Expr:
    """For concepts' spans in reading order: whether each is in no longer one, as "pain" is in "chest pain"."""
    first, stop = pl.col("first"), pl.col("stop")
    is_new_place = first.ne_missing(first.shift()) | stop.ne_missing(stop.shift())  # two concepts may share one
    is_longest = pl.when(is_new_place).then(stop > stop.cum_max().shift(fill_value=0)).forward_fill()
    return is_longest & ~pl.col("in_abbreviation")


def with_levels(concepts: pl.DataFrame) -> pl.DataFrame:
    """Add whether each is `specific`, given its `row`, its `frequency`, and how often it stands `alone`."""
    named = concepts.filter(pl.col("alone") > 0)
    totals = vocabulary().ancestry(named["row"]).join(named["row", "alone"], on="row")
    rows = concepts
    for counts in totals.group_by(row="above").agg(total=pl.sum("alone")), _numbers_of_kinds():
        rows = rows.join(counts, on="row", how="left", maintain_order="left")
    needed = pl.max_horizontal(_LEAST_OWN_SHARE, pl.col("kinds") / _MOST_KINDS) * pl.col("total").fill_null(0)
    return rows.select(*concepts.columns, specific=(pl.col("frequency") > 0) & (pl.col("alone") >= needed))


@cache
def _numbers_of_kinds() -> pl.DataFrame:
    """By `row`, how many of our own concepts lie below it. Mondo's rare subtypes do not make a disease a broad one."""
    known = vocabulary()
    below = known.ancestry(known.concepts["listed"].arg_true()).filter(pl.col("row") != pl.col("above"))
    return below.group_by(row="above").agg(kinds=pl.len())


def leading_concepts(concepts: pl.DataFrame, kind: str, most: int) -> pl.DataFrame:
    """The commonest specific concepts of a kind, by patients if those are known. None is a kind of another.

    `broader` must be a list of keys.
    """
    by = "present_patients" if concepts["present_patients"].count() else "present_documents"
    ranked = concepts.filter("specific", pl.col(by) > 0, kind=kind).sort(-pl.col(by).cast(pl.Int64), "name")
    parents = dict(concepts["concept", "broader"].iter_rows())

    @cache
    def above(key: str) -> frozenset[str]:
        return frozenset(parents[key]).union(*map(above, parents[key]))

    counts = dict(ranked.select("concept", by).head(20 * most).iter_rows())
    chosen: list[str] = []
    for key, count in counts.items():
        if any(key in above(other) or other in above(key) for other in chosen):
            continue
        if not any(key in above(other) for other, theirs in counts.items() if theirs >= _NEARLY_ALL * count):
            chosen.append(key)
        if len(chosen) == most:
            break
    return ranked.filter(pl.col("concept").is_in(chosen))
