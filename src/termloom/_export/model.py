"""A run as a model: only what `apply` needs, without the rejected terms and what its floor withholds."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from termloom._abbreviations.contexts import Profiles
from termloom._errors import TermloomError
from termloom._query import Floor, Result
from termloom._query.floor import Phrases, bases_in, without_any
from termloom._query.merged_topics import merged_quality
from termloom._query.sharing import given_topic_names, how_much_withheld, shared_topics
from termloom._query.topic_tree import topic_tree
from termloom._settings.resolve import options
from termloom._store import RunFolder, SavedRun, Stage, is_run, writing
from termloom._store.layout import MODEL_STAGES, TABLES
from termloom._store.schema import Reference
from termloom._text.hashing import hash_strings
from termloom._topics.vocabulary import denied

_NEEDED_BY_NAME = "spacy", "encoder"  # the settings by which a model loads others


def write_model(floor: Floor, folder: Path) -> str:
    """Write the model stages of a floor's run to `folder`, and say how much was withheld."""
    result, fitted = floor.result, floor.fitted
    if folder.resolve() == result.path.resolve() or (is_run(folder) and SavedRun.as_written(folder)[0].kind != "model"):
        raise TermloomError(f"{folder} holds a run with its notes. Give the model a new folder.")
    withheld = _Withheld(result, fitted) if not fitted.keeps_all or result.edits.get("reject") else None
    if withheld and result.has("items") and not withheld.kept_tokens.any():
        raise TermloomError("No token of the topics would be left in the model. Give a lower floor.")
    with writing(folder, private=False) as copy:
        stages = {}
        for name in MODEL_STAGES:
            if name not in result.stages:
                continue
            if withheld:
                stages[name] = _pruned_stage(copy, name, result.stages[name], withheld)
            else:
                stages[name] = copy.adopt(name, result.stages[name])
        edits = {} if withheld else result.model_edits  # they may quote what is withheld; the tables have their effect
        amount = how_much_withheld(floor, stages["names"].read("named_terms").height, result.model.terms.height)
        settings = _settings(result, floor) | ({} if fitted.keeps_all else {"floor": floor.least, "withheld": amount})
        model = SavedRun(copy.path, "model", settings, edits, result.versions, stages, [])
        copy.commit(model)
        copy.remove_other_stages(model)
    return amount


def _settings(result: Result, floor: Floor) -> dict[str, Any]:
    """The declared settings, without the names of files, or of columns that may name someone."""
    settings = result.settings | {"where": None}  # its values are cells of the input, such as a patient's number
    if floor.keeps_all:
        return settings
    kept: dict[str, Any] = {name: settings[name] for name in ("floor", "withheld") if name in settings}
    for option in (option for option in options() if option.name in settings):
        value = settings[option.name]
        if value and option.holds_names and option.name not in _NEEDED_BY_NAME:
            if option.takes_files and option.group != "reading":
                value = ["(withheld)"] * len(value) if isinstance(value, list) else "(withheld)"
            elif not floor.harmless([str(value)])[0]:
                value = None
        kept[option.name] = value
    return kept


def _pruned_stage(folder: RunFolder, name: str, stage: Stage, withheld: _Withheld) -> Stage:
    """What the layout does not declare as leaving is left empty."""
    # What is withheld depends on the whole run, and not only on this stage.
    floor, layout = withheld.floor, stage.layout
    pruned = folder.stage(name, [list(floor.result.stages.values()), withheld.result.edits, floor.least])
    if not pruned.finished:
        for table in filter(stage.holds, layout.tables):
            rows, leaves = withheld.rows_of(table), TABLES[table].leaves
            blanks = (pl.lit(None).alias(column) for column in TABLES[table].columns if column not in leaves)
            pruned.write(table, rows.with_columns(blanks) if leaves else rows.clear())
        for array in layout.arrays:
            values = stage.read_array(array)
            pruned.write_array(array, withheld.rebuilt(array, values) if array in layout.leaves else values[:0])
        summary = dict.fromkeys(layout.summary)
        for figure in (figure for figure in layout.summary if figure in layout.leaves):
            value = stage.summary[figure]
            summary[figure] = withheld.rebuilt(figure, value) if layout.leaves[figure] == "rebuilt" else value
        pruned.finish(summary, stage.record["warnings"])
    return pruned


@dataclass
class _Withheld:
    """The words, terms, senses and tokens that stay behind, and the model's tables without them."""

    result: Result
    floor: Floor

    def rows_of(self, table: str) -> pl.DataFrame:
        """A table as the model has it. Labels, titles and the tree are made again, from the tokens that are left."""
        rows = self.result.stored(table)
        if TABLES[table].by_token:
            rows = rows.filter(self.kept_tokens)
        for column, reference in TABLES[table].leaves.items():
            rows = self._without_references(rows, column, reference)
        if "rebuilt" not in TABLES[table].leaves.values():
            return rows
        rules: dict[str, Callable[[], pl.DataFrame]] = {
            "senses": lambda: self._blank_senses(rows),
            "profiles": lambda: self._profiles(rows),
            "topics": lambda: shared_topics(
                rows, self.rows_of("topic_terms"), self.rows_of("title_choices"), self.floor
            ),
            "topic_terms": lambda: rows.with_columns(rank=pl.int_range(1, pl.len() + 1).over("topic_id")),
            "topic_tree": self._topic_tree,
        }
        return rules[table]()

    def rebuilt(self, name: str, value: Any) -> Any:
        """A figure or an array, with the counts of what is left and no quotation of what is not."""
        rules: dict[str, Callable[[], Any]] = {
            "alpha": lambda: value,
            "phi": lambda: value[self.kept_tokens],
            "boilerplate": lambda: value if self.floor.keeps_all else self.floor.boilerplate(value),
            "size": lambda: int(self.kept_tokens.sum()),
            "phrases": lambda: int(self.rows_of("items")["token"].str.contains("_").sum()),
            "tokens_with_neighbours": lambda: self.rows_of("links")["source"].n_unique(),
            "cues": lambda: self._harmless_part(value),
            "extra_stop_words": lambda: self._harmless_part(value),
            "themes": lambda: {theme: id_ for theme, id_ in (value or {}).items() if self._harmless([theme])[0]},
            "corrections": lambda: [edit for edit in value if self._harmless([" ".join(edit.values())])[0]],
            "named_topics": lambda: list(self._topic_names.values()),
            "topic_labels": list,  # these two quote labels, and only an update needs them
            "topic_references": dict,
        }
        return rules[name]()

    def _without_references(self, rows: pl.DataFrame, column: str, reference: Reference) -> pl.DataFrame:
        """The rows that refer to nothing withheld in one column."""
        values = rows[column]
        match reference:
            case "key":
                return rows.filter(~values.is_in(self._keys))
            case "term_id":
                return rows.filter(values.is_null() | ~values.is_in(self._term_ids))
            case "token":
                kept = self.result.table("items")["token"].filter(self.kept_tokens)
                return rows.filter(values.is_null() | values.is_in(kept.implode()))
            case "concept":
                return rows.filter(self.floor.common_concepts(values) & self._not_rejected(values))
            case "token_id":  # these close up
                rows, new_ids = rows.filter(self.kept_tokens[values.to_numpy()]), np.cumsum(self.kept_tokens) - 1
                return rows.with_columns(pl.Series(column, new_ids[rows[column].to_numpy()]))
            case "words":
                return rows.filter(self._clear(values))
            case "form":  # an abbreviation's mark is made from the row's `words`
                return rows.filter(self._clear(values.str.replace_all(r"=\S+|_", " ")))
            case "name":
                return rows.with_columns(values.replace(self._own_names))
            case "word_hash":
                hashes = values.to_numpy()
                allowed = self.floor.keeps_all or np.isin(hashes, hash_strings(sorted(self.floor.allowed_words)))
                return rows.filter(allowed & ~np.isin(hashes, hash_strings(sorted(self._rejected_words))))
        return rows

    def _clear(self, phrases: Phrases) -> np.ndarray:
        return self.floor.clear(phrases) & without_any(phrases, self._rejected_words)

    def _not_rejected(self, concepts: pl.Series) -> np.ndarray:
        """For each concept's key, whether it is neither a rejected term's nor made of a rejected word."""
        rejected = self.result.table("items").filter(pl.col("key").is_in(self._rejected_forms["key"].implode()))
        named = concepts.is_in(rejected["concept"].implode()).fill_null(False).to_numpy()
        return ~named & without_any(concepts.str.replace_all("_", " "), self._rejected_words)

    def _harmless(self, phrases: Phrases) -> np.ndarray:
        return self.floor.harmless(phrases) & without_any(phrases, self._rejected_words)

    def _harmless_part(self, given: Any) -> Any:
        """Lists of the user's phrases, in whatever tables, without those that may not leave."""
        if isinstance(given, dict):
            return {name: self._harmless_part(part) for name, part in given.items()}  # its keys are ours
        if isinstance(given, list):
            return [phrase for phrase, kept in zip(given, self.floor.harmless(given), strict=True) if kept]
        return given

    @cached_property
    def _topic_names(self) -> dict[int, str]:
        return given_topic_names(self.floor)

    @cached_property
    def _own_names(self) -> dict[str, str]:
        """For each name that the user gave a term and that may not leave, the term's own words; and so for denials."""
        renamed = self.result.model.terms.filter(pl.col("term") != pl.col("written"))
        renamed = renamed.filter(~self.floor.harmless(renamed["term"])).select("term", "written")
        both = renamed.join(pl.DataFrame({"negated": [False, True]}), how="cross")
        return dict(both.select(term=denied(pl.col("term")), written=denied(pl.col("written"))).rows())

    def _topic_tree(self) -> pl.DataFrame:
        places = self.result.table("quality").pipe(merged_quality, self.result.table("topic_map"))["place"]
        return topic_tree(self.rows_of("topics").with_columns(places), self.rows_of("topic_terms"))

    def _profiles(self, rows: pl.DataFrame) -> pl.DataFrame:
        senses = self.result.table("senses").height
        profiles = Profiles(rows).without(self._rejected_words, senses)
        return (profiles if self.floor.keeps_all else profiles.only(self.floor.allowed_words, senses)).table

    def _blank_senses(self, senses: pl.DataFrame) -> pl.DataFrame:
        """The profiles know a sense by its row, so a withheld one leaves an empty row that no text can match."""
        kept = pl.lit(pl.Series(self._clear(senses["acronym"]) & self._clear(senses["words"])))
        if not self.floor.keeps_all:
            kept &= pl.col("long_form").is_null() | pl.col("long_form").is_in(self.floor.long_forms.implode())
        # Without the user's own senses, the model would fall back on those that they overruled.
        # So a short form of theirs whose long form is withheld stays, unresolved.
        harmless = senses["acronym"].str.contains(r"^\S{1,3}$").to_numpy() | self._harmless(senses["acronym"])
        own = pl.col("source").is_in(["list", "edit"]) & harmless
        kept |= own & self._harmless(senses["long_form"])
        kept &= ~pl.col("words").is_in(self._rejected_forms["words"].implode()).fill_null(False)
        kept |= pl.col("source") == "glossary"  # ours, and no sign of what the notes have
        blank = dict.fromkeys(("acronym", "meanings", "evidence", "cues"), pl.lit(""))
        blank |= {"long_form": pl.lit(None), "words": pl.lit(None), "type": pl.lit("word")}
        blank |= {name: pl.when(own).then(name).otherwise(blank[name]) for name in ("acronym", "type")}
        return senses.with_columns(
            pl.when(kept).then(name).otherwise(value).alias(name) for name, value in blank.items()
        )

    @cached_property
    def _rejected_forms(self) -> pl.DataFrame:
        """The rows of the forms table whose key belongs to no term any more."""
        return self.result.table("forms").join(self.result.table("members"), on="key", how="anti")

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
        kept = self._clear(terms["written"]) & ~terms["key"].is_in(self._keys_by_words).to_numpy()
        kept &= terms["term_id"].is_in(self.floor.term_ids.implode()).to_numpy()
        return terms["term_id"].filter(~kept).to_list()

    @cached_property
    def _keys_by_words(self) -> list[str]:
        """The keys that are made from a withheld word. A key comes from its term's own form."""
        own = self.result.table("forms").unique("key", keep="first")
        members = self.result.table("members")
        clear = self._clear(members["written"]) & self._clear(members["added"])
        return [*own["key"].filter(~self._clear(own["words"])), *members["key"].filter(~clear)]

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
        clear = self._clear(items["term"]) & self._clear(items["word"])
        return clear & ~withheld.fill_null(False).to_numpy()
