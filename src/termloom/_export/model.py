"""A run as a model: only what `apply` needs, without the rejected terms and, given a floor, without what is rare."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import Profiles
from termloom._errors import TermloomError
from termloom._query import Result
from termloom._query.floor import Floor, bases_in, without_any
from termloom._query.labels import label_topics
from termloom._query.merged_topics import merged_quality
from termloom._query.topic_tree import topic_tree
from termloom._store import RunFolder, SavedRun, Stage, is_run, writing
from termloom._store.layout import MODEL_STAGES, TABLES
from termloom._text.hashing import hash_strings


def write_model(result: Result, folder: Path, floor: int | None) -> None:
    """Write a run's model stages to `folder`. With a `floor`, what fewer patients or notes have stays behind."""
    if folder.resolve() == result.path.resolve() or (is_run(folder) and SavedRun.as_written(folder)[0].kind != "model"):
        raise TermloomError(f"{folder} holds a run with its notes. Give the model a new folder.")
    withheld = None
    if floor is not None or result.edits.get("reject"):
        withheld = _Withheld(result, None if floor is None else Floor(result, floor))
    if withheld and result.has("items") and not withheld.kept_tokens.any():
        raise TermloomError("No token of the topics would be left in the model. Give a lower floor.")
    with writing(folder, private=False) as copy:
        stages = {}
        for name in MODEL_STAGES:
            if name not in result.stages:
                continue
            if withheld:
                stages[name] = _pruned_stage(copy, name, result.stages[name], withheld, floor)
            else:
                stages[name] = copy.adopt(name, result.stages[name])
        settings = result.settings | {"where": None}  # its values are cells of the input, such as a patient's number
        edits = {} if withheld else result.model_edits  # they may quote what is withheld; the tables have their effect
        model = SavedRun(copy.path, "model", settings, edits, result.versions, stages, [])
        copy.commit(model)
        copy.remove_other_stages(model)


def _pruned_stage(folder: RunFolder, name: str, stage: Stage, withheld: _Withheld, floor: int | None) -> Stage:
    # What is withheld depends on the whole run, and not only on this stage.
    pruned = folder.stage(name, [list(withheld.result.stages.values()), withheld.result.edits, floor])
    if not pruned.finished:
        for table in filter(stage.holds, stage.layout.tables):
            pruned.write(table, withheld.rows_of(table))
        for array in stage.layout.arrays:
            values = stage.read_array(array)
            pruned.write_array(array, values[withheld.kept_tokens] if array == "phi" else values)
        pruned.finish(withheld.summary_of(name), stage.record["warnings"])
    return pruned


@dataclass
class _Withheld:
    """The words, terms, senses and tokens that stay behind, and the model's tables without them."""

    result: Result
    floor: Floor | None

    def rows_of(self, table: str) -> pl.DataFrame:
        """A table as the model has it. Labels and the tree are made again, from the tokens that are left."""
        rows = self.result.stored(table)
        if table == "senses":
            return self._blank_senses(rows)
        if table == "profiles":
            return Profiles(rows).without(self.words, self.result.table("senses").height).table
        if table == "word_documents":
            return rows.filter(~np.isin(rows["word"].to_numpy(), hash_strings(sorted(self.words))))
        if table == "topic_tree":
            places = self.result.table("quality").pipe(merged_quality, self.result.table("topic_map"))["place"]
            return topic_tree(self.rows_of("topics").with_columns(places), self.rows_of("topic_terms"))
        if table in ("items", "vocabulary", "token_features"):
            return rows.filter(self.kept_tokens)
        if table == "topics":
            named = rows.filter(pl.col("label").is_in(self.result.summary["names"]["named_topics"]))
            return label_topics(rows, self.rows_of("topic_terms"), dict(named["topic_id", "label"].rows()))

        for column in TABLES[table].columns:
            rows = self._without_references(rows, column)
        if table == "topic_terms":
            rows = rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("topic_id"))
        return rows

    def summary_of(self, stage: str) -> dict[str, Any]:
        """A stage's summary, with the counts of what is left and no quotation of what is not."""
        summary = self.result.summary[stage]
        if stage == "vocabulary":
            tokens = self.rows_of("items")["token"]
            return summary | {"size": len(tokens), "phrases": int(tokens.str.contains("_").sum())}
        if stage == "context":
            return summary | {"tokens_with_neighbours": self.rows_of("links")["source"].n_unique()}
        if stage == "names":  # these quote labels, and only an update needs them
            return summary | {"topic_labels": [], "topic_references": {}}
        if stage == "senses":
            edits = summary["corrections"]
            clear = without_any([" ".join(edit.values()) for edit in edits], self._rejected_words)
            return summary | {"corrections": [edit for edit, kept in zip(edits, clear, strict=True) if kept]}
        return summary

    def _without_references(self, rows: pl.DataFrame, column: str) -> pl.DataFrame:
        """The rows that refer to nothing withheld in one column. Its name says what it refers to."""
        if column in ("key", "broader_key", "other_key"):
            return rows.filter(~pl.col(column).is_in(self._keys))
        if column in ("term_id", "broader_id", "other_id"):
            return rows.filter(pl.col(column).is_null() | ~pl.col(column).is_in(self._term_ids))
        if column in ("token", "neighbour"):
            kept = self.result.table("items")["token"].filter(self.kept_tokens)
            return rows.filter(pl.col(column).is_in(kept.implode()))
        if column in ("source", "target", "id"):  # token ids, which close up
            new_ids = np.cumsum(self.kept_tokens) - 1
            rows = rows.filter(self.kept_tokens[rows[column].to_numpy()])
            return rows.with_columns(pl.Series(column, new_ids[rows[column].to_numpy()]))
        if column in ("lemma", "base", "words", "phrase", "evidence"):
            return rows.filter(without_any(rows[column], self.words))
        if column == "form":
            return rows.filter(without_any(rows[column].str.replace_all("_", " "), self.words))
        return rows

    def _blank_senses(self, senses: pl.DataFrame) -> pl.DataFrame:
        """The profiles know a sense by its row, so a withheld one leaves an empty row that no text can match."""
        kept = pl.lit(pl.Series(without_any(senses["acronym"], self.words) & without_any(senses["words"], self.words)))
        if self.floor:
            common_enough = self.floor.long_forms["long_form"].implode()
            kept &= pl.col("long_form").is_null() | pl.col("long_form").is_in(common_enough)
        # Without the user's own senses, the model would fall back on those that they overruled.
        kept |= pl.col("source").is_in(["list", "edit"]) & without_any(senses["words"], self._rejected_words)
        kept &= ~pl.col("words").is_in(self._rejected_forms["words"].implode()).fill_null(False)
        kept |= pl.col("source") == "glossary"  # ours, and no sign of what the notes have
        blank = dict.fromkeys(("acronym", "meanings", "evidence", "cues"), pl.lit(""))
        blank |= {"long_form": pl.lit(None), "words": pl.lit(None), "type": pl.lit("word")}
        return senses.with_columns(
            pl.when(kept).then(name).otherwise(value).alias(name) for name, value in blank.items()
        )

    @cached_property
    def _rejected_forms(self) -> pl.DataFrame:
        """The rows of the forms table whose key belongs to no term any more."""
        return self.result.table("forms").join(self.result.table("members"), on="key", how="anti")

    @cached_property
    def words(self) -> frozenset[str]:
        """The lemmas and bases that are withheld."""
        if self.floor:
            return self._rejected_words | self.floor.withheld_words
        return self._rejected_words

    @cached_property
    def _rejected_words(self) -> frozenset[str]:
        """Rejecting "chest pain" leaves the pain of "back pain", so a kept term's words stay."""
        members, forms = self.result.table("members"), self.result.table("forms")
        rejected = bases_in(self.result, [*self.result.edits.get("reject", []), *self._rejected_forms["words"]])
        kept = [*forms.join(members, on="key")["words"], *members["written"], *members["added"].drop_nulls()]
        return rejected - bases_in(self.result, kept)

    @cached_property
    def _term_ids(self) -> list[int]:
        """The terms that are withheld: those with a withheld word, and those under the floor."""
        terms = self.result.table("named_terms")
        kept = without_any(terms["written"], self.words) & ~terms["key"].is_in(self._keys_by_words).to_numpy()
        if self.floor:
            kept &= terms["term_id"].is_in(self.floor.terms()["term_id"].implode()).to_numpy()
        return terms["term_id"].filter(~kept).to_list()

    @cached_property
    def _keys_by_words(self) -> list[str]:
        """The keys that are made from a withheld word. A key comes from its term's own form."""
        own = self.result.table("forms").unique("key", keep="first")
        members = self.result.table("members")
        clear = without_any(members["written"], self.words) & without_any(members["added"], self.words)
        return [*own["key"].filter(~without_any(own["words"], self.words)), *members["key"].filter(~clear)]

    @cached_property
    def _keys(self) -> list[str]:
        """All the keys that are withheld."""
        members = self.result.table("members").filter(pl.col("term_id").is_in(self._term_ids))
        return [*self._rejected_forms["key"], *self._keys_by_words, *members["key"]]

    @cached_property
    def kept_tokens(self) -> np.ndarray:
        """For each token of the topic model, whether the model keeps it."""
        items, vocabulary = self.result.table("items"), self.result.table("vocabulary")
        withheld = items["key"].is_in(self._keys) | vocabulary["term_id"].is_in(self._term_ids)
        lone_words = [phrase for phrase in self.result.edits.get("reject", []) if len(phrase.split()) == 1]
        withheld |= items["word"].is_in(list(bases_in(self.result, lone_words)))  # even if a kept term has them
        clear = without_any(items["term"], self.words) & without_any(items["word"], self.words)
        return clear & ~withheld.fill_null(False).to_numpy()
