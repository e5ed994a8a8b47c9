"""Which concepts stand at the level of the tree that clinicians speak at: "hypertension", not "vascular disease"."""

from __future__ import annotations

from functools import cache

import polars as pl

from termloom._concepts import vocabulary
from termloom._query.concepts import broader_keys

# A concept is specific if its own words make up enough of the mentions of it and all below it. The more kinds it has,
# the more is asked: a quarter with 50 kinds, so that "pain" and "surgery", which have hundreds, never pass.
_LEAST_OWN_SHARE, _MOST_KINDS = 0.05, 200
_NEARLY_ALL = 0.9  # of a concept's patients; a kind of it that has so many says the same more exactly


def with_levels(concepts: pl.DataFrame) -> pl.DataFrame:
    """Add whether each is `specific` to a run's concepts, which have their `other_names`."""
    known = vocabulary()
    rows = concepts.join(
        known.concepts.select("concept", "listed").with_row_index("row"), "concept", "left", maintain_order="left"
    )
    named = rows.filter(pl.col("frequency") > 0).drop_nulls("row")
    totals = known.ancestry(named["row"]).join(named["row", "frequency"], on="row")
    for counts in totals.group_by(row="above").agg(total=pl.sum("frequency")), _numbers_of_kinds():
        rows = rows.join(counts, on="row", how="left", maintain_order="left")
    rows = rows.join(_nested_mentions(concepts), on="concept", how="left", maintain_order="left")
    own = pl.col("frequency").cast(pl.Int64) - pl.col("nested").fill_null(0)
    needed = pl.max_horizontal(_LEAST_OWN_SHARE, pl.col("kinds") / _MOST_KINDS)
    specific = (own >= needed * pl.col("total")).fill_null(pl.col("frequency") > 0)
    is_heading = ~pl.col("listed") & (pl.col("kinds") > 0)  # one of Mondo's groups, such as "arterial disorder"
    return rows.select(*concepts.columns, specific=specific & ~is_heading.fill_null(False))


def _nested_mentions(concepts: pl.DataFrame) -> pl.DataFrame:
    """About how many of each concept's mentions stand inside those of its kinds, as "pain" does in "chest pain"."""
    names = pl.concat_str("name", pl.col("other_names").list.join("|"), separator="|", ignore_nulls=True)
    kinds = concepts.select("frequency", names=names, concept=broader_keys()).explode("concept", empty_as_null=False)
    kinds = kinds.join(concepts["concept", "name"], on="concept")
    holding = kinds.filter(pl.col("names").str.contains(pl.col("name"), literal=True))
    return holding.group_by("concept").agg(nested=pl.sum("frequency"))


@cache
def _numbers_of_kinds() -> pl.DataFrame:
    """By `row`, how many of our own concepts lie below it. Mondo's rare subtypes do not make a disease a broad one."""
    known = vocabulary()
    below = known.ancestry(known.concepts["listed"].arg_true()).filter(pl.col("row") != pl.col("above"))
    return below.group_by(row="above").agg(kinds=pl.len())


def leading_concepts(concepts: pl.DataFrame, kind: str, most: int) -> pl.DataFrame:
    """The commonest specific concepts of a kind, by patients if those are known. None is a kind of another."""
    by = "present_patients" if concepts["present_patients"].count() else "present_documents"
    ranked = concepts.filter("specific", pl.col(by) > 0, kind=kind).sort(-pl.col(by).cast(pl.Int64), "name")
    parents = dict(concepts.select("concept", broader_keys()).iter_rows())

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
