"""Patients' ids, as databases and spreadsheets spoil them."""

from __future__ import annotations

import polars as pl

from termloom._corpus.names import NO_VALUE

_SHOWN = 10


def names_nobody(ids: pl.Expr) -> pl.Expr:
    """Whether an id only says that there is none, as NULL does."""
    return ids.str.contains(f"(?i)^(?:{NO_VALUE})$")


def alike_ids(ids: pl.Series) -> list[str]:
    """A warning of the distinct `ids` that may be one patient's, if there are any.

    They are not joined, since 0123 and 123 can be two people in two registers.
    """
    plain = pl.col("id").str.to_lowercase().str.replace(r"^'?0*(.+?)(\.0+)?$", "$1")
    groups = ids.drop_nulls().sort().to_frame("id").group_by(plain.alias("plain"), maintain_order=True).agg("id")
    alike = groups.filter(pl.col("id").list.len() > 1)["id"]
    if alike.is_empty():
        return []
    shown = "; ".join(alike.head(_SHOWN).list.join(", ")) + ("; and more" if len(alike) > _SHOWN else "")
    return [
        f"Patients' ids that differ only in case, leading zeros or a final .0 count as different patients: {shown}. "
        "If they are one, spell them alike. In a workbook, store ids as text."
    ]
