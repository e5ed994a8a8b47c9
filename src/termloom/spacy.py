"""A spaCy component: `nlp.add_pipe("termloom", config={"run": "my-run"})` puts a run's terms in `doc.spans`.

spaCy imports this module whenever it builds a pipeline, so the rest of termloom loads only on use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import termloom
from termloom._errors import import_extra
from termloom._settings.cues import FLAGS

if TYPE_CHECKING:
    from spacy.tokens import Doc

__all__: list[str] = []
_spacy = import_extra("spacy", "spacy", "The spaCy component")
_EXTENSIONS = dict.fromkeys(FLAGS, False) | {"cue": None, "section": None}


class _TermMarker:
    def __init__(self, run: str, spans_key: str, spacy: str | None) -> None:
        self._path, self._spans_key, self._tagger = Path(run), spans_key, spacy
        for name, default in _EXTENSIONS.items():
            if not _spacy.tokens.Span.has_extension(name):
                _spacy.tokens.Span.set_extension(name, default=default)

    @cached_property
    def _run(self) -> termloom.Run:
        return termloom.load(self._path)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        from termloom._api import mentions_in

        for batch in _spacy.util.minibatch(docs, batch_size):
            found = mentions_in(self._run, [doc.text for doc in batch], self._tagger).rows_by_key(
                "document", named=True
            )
            for number, doc in enumerate(batch):
                doc.spans[self._spans_key] = [_span(doc, mention) for mention in found.get(number, [])]
                yield doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """A saved pipeline holds the model, and none of the notes."""
        if Path(path).resolve() != self._path.resolve():
            self._run.export(path, "model")

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._path = Path(path)
        vars(self).pop("_run", None)
        return self


def _span(doc: Doc, mention: dict[str, Any]) -> Any:
    """Where spaCy's tokens are coarser than ours, the span grows to whole tokens."""
    names = {"label": mention["term"], "span_id": str(mention["term_id"]), "kb_id": mention["concept_id"] or ""}
    span: Any = doc.char_span(mention["start"], mention["end"], alignment_mode="expand", **names)
    for name in _EXTENSIONS:
        span._.set(name, mention[name])
    return span


@_spacy.Language.factory("termloom", default_config={"spans_key": "termloom", "spacy": None}, assigns=["doc.spans"])
def _make_component(nlp: Any, name: str, run: str, spans_key: str, spacy: str | None) -> _TermMarker:
    return _TermMarker(run, spans_key, spacy)
