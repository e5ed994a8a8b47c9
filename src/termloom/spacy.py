"""A spaCy component: `nlp.add_pipe("termloom", config={"run": "my-run"})` puts a run's terms in `doc.spans`.

spaCy imports this module whenever it builds a pipeline, so the rest of termloom loads only on use.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import termloom
from termloom._errors import import_extra
from termloom._forks import polars_is_stuck
from termloom._helper_process import call_in_helper

if TYPE_CHECKING:
    from spacy.tokens import Doc

    from termloom._model import Model

__all__: list[str] = []
_spacy = import_extra("spacy", "spacy", "The spaCy component")


class _TermMarker:
    def __init__(self, run: str, spans_key: str, spacy: str | None, floor: int | None) -> None:
        from termloom._model import ATTRIBUTES

        self._path, self._spans_key, self._tagger, self._floor = Path(run), spans_key, spacy, floor
        for name in ATTRIBUTES:
            if not _spacy.tokens.Span.has_extension(name):
                _spacy.tokens.Span.set_extension(name, getter=partial(_attribute, name))

    @cached_property
    def _run(self) -> termloom.Run:
        return termloom.load(self._path)

    @cached_property
    def _model(self) -> Model:
        from termloom._api import model_of

        return model_of(self._run, self._tagger)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], batch_size: int = 256) -> Iterator[Doc]:
        for batch in _spacy.util.minibatch(docs, batch_size):
            texts = [doc.text for doc in batch]
            if polars_is_stuck():  # spaCy forks for n_process
                found = call_in_helper(_mentions_by_path, self._run.path, texts, self._tagger)
            else:
                found = _mentions(self._model, texts)
            for number, doc in enumerate(batch):
                mentions = found.get(number, [])
                doc.spans[self._spans_key] = [_term_span(doc, one) for one in mentions if one["term_id"]]
                concepts = [_span(doc, one, one["concept"], one["concept"]) for one in mentions if one["concept"]]
                doc.spans[f"{self._spans_key}_concepts"] = concepts
                yield doc

    def to_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> None:
        """A saved pipeline holds the model as it is exported, and none of the notes."""
        if Path(path).resolve() != self._run.path.resolve():
            self._run.export(path, "model", floor=self._floor)

    def from_disk(self, path: str | Path, exclude: Iterable[str] = ()) -> Self:
        self._path = Path(path)
        vars(self).pop("_run", None)
        vars(self).pop("_model", None)
        return self

    def to_bytes(self, exclude: Iterable[str] = ()) -> bytes:
        """The model, as `to_disk` saves it."""
        import srsly

        from termloom._api import files_of, without_notes

        return srsly.msgpack_dumps(files_of(without_notes(self._run, self._floor)))

    def from_bytes(self, content: bytes, exclude: Iterable[str] = ()) -> Self:
        import srsly

        from termloom._api import _unpacked

        self._run = _unpacked(srsly.msgpack_loads(content))
        vars(self).pop("_model", None)
        return self


def _mentions(model: Model, texts: list[str]) -> dict[int, list[dict[str, Any]]]:
    """By the place of their text, with each one's term and concept."""
    from termloom._model import Shard, mentions_with_concepts

    shard = Shard(model, texts)
    model.annotate(shard, [step for step in model.steps if step not in ("values", "bags", "vectors", "shares")])
    mentions = mentions_with_concepts(shard).join(
        model.terms["term_id", "term", "concept_id"], on="term_id", how="left", maintain_order="left"
    )
    return dict(mentions.rows_by_key("document", named=True))


def _mentions_by_path(path: Path, texts: list[str], tagger: str | None) -> dict[int, list[dict[str, Any]]]:
    from termloom._api import model_of

    return _mentions(model_of(termloom.load(path), tagger), texts)


def _term_span(doc: Doc, mention: dict[str, Any]) -> Any:
    return _span(doc, mention, mention["term"], str(mention["term_id"]))


def _span(doc: Doc, mention: dict[str, Any], label: str, span_id: str) -> Any:
    """Where spaCy's tokens are coarser than ours, the span grows to whole tokens."""
    from termloom._model import ATTRIBUTES

    names: dict[str, Any] = {"label": label, "span_id": span_id, "kb_id": mention["concept_id"] or ""}
    span: Any = doc.char_span(mention["start"], mention["end"], alignment_mode="expand", **names)
    doc.user_data[_key_of(span)] = {name: mention[name] for name in ATTRIBUTES}
    return span


def _key_of(span: Any) -> Any:
    """spaCy's own storage goes by place alone, but an abbreviation shares its place with the terms inside it."""
    return "termloom", span.start_char, span.end_char, span.id_


def _attribute(name: str, span: Any) -> Any:
    return span.doc.user_data.get(_key_of(span), {}).get(name)


@_spacy.Language.factory(
    "termloom", default_config={"spans_key": "termloom", "spacy": None, "floor": None}, assigns=["doc.spans"]
)
def _make_component(nlp: Any, name: str, run: str, spans_key: str, spacy: str | None, floor: int | None) -> _TermMarker:
    return _TermMarker(run, spans_key, spacy, floor)
