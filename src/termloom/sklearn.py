"""scikit-learn transformers over lists of texts. A fitted one holds no text.

It is held to the floor of an exported model as it is fitted, so that its pickle is safe and transforms as it does.
Fitted on under 100 texts with no `floor`, it keeps known vocabulary at any count, or little would be left.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, Self, TypeVar

import numpy as np
import polars as pl
from scipy.sparse import csr_matrix, vstack
from threadpoolctl import threadpool_limits

from termloom import _api
from termloom._corpus.frames import is_missing
from termloom._corpus.sources import batches_of
from termloom._errors import TermloomError, import_extra
from termloom._forks import refuse_if_stuck
from termloom._model import Shard, mentions_in
from termloom._pipeline import fitted_encoder
from termloom._query import IS_PRESENT, Table
from termloom._query.topic_edits import shown_shares

try:
    from sklearn import get_config
    from sklearn.base import BaseEstimator, TransformerMixin
    from sklearn.utils.validation import check_is_fitted
except ImportError:
    import_extra("sklearn", "sklearn", "termloom.sklearn")  # this says how to install it
    raise

__all__ = ["TermVectorizer", "TopicModel"]
Value = TypeVar("Value")
_SMALL_CORPUS = 100  # texts


class _TextTransformer(TransformerMixin, BaseEstimator):
    settings: dict[str, Any] | None
    floor: int | None = None  # also for estimators that were pickled without it

    def words(self) -> pl.DataFrame:
        """Every word that this estimator holds, and its pickle with it. See `termloom.Run.words`."""
        check_is_fitted(self)
        return self._model.words()

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Any:
        texts = list(X) if isinstance(X, Iterator) else X  # it is read twice
        return self.fit(texts, y).transform(texts)

    def _fit(self, texts: Iterable[str], **named: Any) -> _api.Run:
        given = {name: value for name, value in named.items() if value is not None}
        run = _api.fit(_records(texts), **((self.settings or {}) | given))
        is_small = run._result.summary["corpus"]["distinct"] < _SMALL_CORPUS
        self._model = _api.without_notes(run, self.floor, keeps_rare=is_small and self.floor is None)
        return run

    def _annotated(self, texts: Iterable[str], summarise: Callable[[Shard], Value]) -> list[Value]:
        """Annotate the texts in memory, a batch at a time, and keep only each batch's summary."""
        check_is_fitted(self)
        refuse_if_stuck()
        settings = self.settings or {}
        model = _api.model_of(self._model, settings.get("spacy"))
        if "vectors" in model.steps:
            model = replace(model, encoder=fitted_encoder(self._model._result, settings.get("encoder")))

        def annotate(batch: list[str]) -> Value:
            shard = Shard(model, batch)
            model.annotate(shard, [step for step in model.steps if step != "values"])
            return summarise(shard)

        # The limit is the whole process's, so the threads must not each set it and restore it.
        with threadpool_limits(1), ThreadPoolExecutor(settings.get("workers") or os.cpu_count()) as threads:
            return list(threads.map(annotate, batches_of(_records(texts))))


class TermVectorizer(_TextTransformer):
    """Counts each term's mentions. Column i is row i of `terms_`. `settings` takes any others of `termloom.fit`.

    `only_present` counts only what the patient has or had: no mention that is denied, in doubt, hypothetical or
    another person's.
    """

    only_present = False  # for estimators that were pickled without it

    def __init__(
        self,
        *,
        max_terms: int | None = None,
        min_frequency: int | None = None,
        single_words: bool | None = None,
        drop_negated: bool = False,
        settings: dict[str, Any] | None = None,
        only_present: bool = False,
        floor: int | None = None,
    ) -> None:
        self.max_terms = max_terms
        self.min_frequency = min_frequency
        self.single_words = single_words
        self.drop_negated = drop_negated
        self.only_present = only_present
        self.floor = floor
        self.settings = settings

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        if self.max_terms is not None and self.max_terms < 1:
            raise TermloomError("max_terms must be at least 1.")
        run = self._fit(X, topics=False, min_frequency=self.min_frequency, single_words=self.single_words)
        kept = self._model._result.table("named_terms")["term_id", "term"]  # a name of the user's may be withheld
        terms = run.terms.update(kept, on="term_id", how="inner").sort("term_id")
        self.terms_ = Table(terms[: self.max_terms])
        return self

    def transform(self, X: Iterable[str]) -> csr_matrix | np.ndarray:
        """Sparse counts; dense ones if `set_output` asks for frames, which scikit-learn makes of no others."""
        counts = vstack(self._annotated(X, self._count), format="csr")
        output = getattr(self, "_sklearn_output_config", {}).get("transform", get_config()["transform_output"])
        return counts if output == "default" else counts.toarray()

    def _count(self, shard: Shard) -> csr_matrix:
        columns = self.terms_.select("term_id").with_row_index("column")
        wanted = IS_PRESENT if self.only_present else ~pl.col("negated") if self.drop_negated else pl.lit(True)
        cells = mentions_in(shard).filter(wanted).join(columns, on="term_id")
        places = cells["document"].to_numpy(), cells["column"].to_numpy()
        return csr_matrix((np.ones(cells.height, np.int64), places), (len(shard.texts), columns.height))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return self.terms_["term"].to_numpy()


class TopicModel(_TextTransformer):
    """Gives each text's topic shares. Column i is row i of `topics_`. `settings` takes any others of `termloom.fit`."""

    def __init__(
        self,
        topics: int | str | None = None,
        *,
        promotion: str | None = None,
        iterations: int | None = None,
        seed: int | None = None,
        settings: dict[str, Any] | None = None,
        floor: int | None = None,
    ) -> None:
        self.topics = topics
        self.promotion = promotion
        self.iterations = iterations
        self.seed = seed
        self.floor = floor
        self.settings = settings

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        run = self._fit(X, topics=self.topics, promotion=self.promotion, iterations=self.iterations, seed=self.seed)
        if not run._result.has("topics"):
            raise TermloomError("There is too little text for topics.")
        self.topics_, self.topic_terms_ = self._model.topics, self._model.topic_terms
        return self

    def transform(self, X: Iterable[str]) -> np.ndarray:
        shares = self._annotated(
            X, lambda shard: shown_shares(shard["mixtures"], self._model._result.table("topic_map"))
        )
        return pl.concat(shares).select(r"^topic_\d+$").to_numpy(writable=True)

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self)
        return self.topics_["label"].to_numpy()


def _records(texts: Iterable[str]) -> list[dict[str, str | None]]:
    """As records, so that no text is taken for a path."""
    shape = getattr(texts, "shape", [None])
    if tuple(shape[1:]) == (1,):  # as an earlier step of a pipeline gives a column
        texts, shape = np.asarray(texts, object)[:, 0], shape[:1]
    flat = not isinstance(texts, str) and len(shape) == 1
    values = [None if is_missing(value) else value for value in texts] if flat else []
    if not (flat and all(isinstance(value, str | None) for value in values)):
        raise TermloomError("X must be a list or a single column of texts.")
    return [{"text": value} for value in values]
