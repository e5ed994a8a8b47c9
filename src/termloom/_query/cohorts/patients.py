"""The patients behind one of a cohort's numbers, each with their sentences in date order."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import polars as pl

from termloom._query.cohorts.cells import RANKED
from termloom._query.cohorts.cohort import Study
from termloom._query.cohorts.describing import described
from termloom._query.cohorts.verdicts import texts_of
from termloom._settings.cues import FLAGS


def with_sentences(study: Study, ids: Sequence[str], most: int) -> list[dict[str, Any]]:
    """For each patient, or else note: its `id`, its `cells`, its `total` of sentences, and some of those.

    For each condition they are the `most` that give the best status, and the latest with any, which decides "now".
    """
    unit, labels = study.units.columns[0], {one.name: described(one) for one in study.plain}
    is_wanted = pl.col(unit).is_in(pl.Series(ids, dtype=pl.String).implode())
    rows = study.evidence.filter(is_wanted, pl.col("condition").is_in(list(labels)))
    rows = rows.sort(pl.col("status").is_null(), maintain_order=True)
    rows = rows.unique(["document_id", "condition", "sentence"], keep="first", maintain_order=True)
    rows = rows.sort("date", "document_id", "start", nulls_last=True, maintain_order=True)
    own = {name: some for (name,), some in rows.partition_by(unit, as_dict=True).items()}
    place, has_status = pl.int_range(pl.len()), pl.col("status").is_not_null()
    rank = place.sort_by(pl.col("status").cast(RANKED), place, descending=[False, True], nulls_last=True).arg_sort()
    is_latest = (place == place.filter(has_status).max()).fill_null(False)
    shown = {name: some.filter(((rank < most) | is_latest).over("condition")) for name, some in own.items()}
    texts = texts_of(study.finder.result, {one for some in shown.values() for one in some["document_id"]})

    def sentence(row: dict[str, Any]) -> dict[str, Any]:
        text = texts[row["document_id"]]
        # A page counts in UTF-16.
        place = [len(text[: row[edge]].encode("utf-16-le")) // 2 for edge in ("start", "end") if row[edge] is not None]
        return {name: row[name] for name in ("document_id", "status", "text", "sentence", "reason")} | {
            "label": labels[row["condition"]],
            "date": row["date"] and row["date"].isoformat(),
            "flags": [flag for flag in FLAGS if row[flag]],
            "place": place,
        }

    return [
        {
            "id": cells[unit],
            "cells": [(label, cells[name]) for name, label in labels.items()],
            "total": own.get(cells[unit], rows.clear()).height,
            "sentences": list(map(sentence, shown.get(cells[unit], rows.clear()).to_dicts())),
        }
        for cells in study.units.filter(is_wanted).to_dicts()
    ]
