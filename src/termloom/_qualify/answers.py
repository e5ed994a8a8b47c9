"""What a form says of its labels: by a tick, by the answer in another cell, by a column's title, or by a sign."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from termloom._english.lists import data_file
from termloom._qualify import grammar as g
from termloom._qualify.grammar import Clauses
from termloom._settings.cues import FLAGS
from termloom._text.cues import expand_patterns, grammar_words
from termloom._text.forms import Box, Cell, Line, form_blocks, title_of
from termloom._text.tokens import LINE_START, opens_with_letter

_YES = "yes"  # the meaning of an answer or a title that sets no flag
_LONGEST_ANSWER = 5  # tokens
_NOWHERE = range(0)


class Statement(NamedTuple):
    flag: str | None  # None if the cue is only to be kept from doing anything else
    scope: range
    cue: range


@dataclass
class _Question:
    label: range
    options: list[tuple[Box, range]] = field(default_factory=list)


@cache
def _answers() -> dict[str, str]:
    """The flag that each answer gives its label."""
    cues = data_file("cues")
    flags = {answer: flag for flag in FLAGS for answer in expand_patterns(cues[flag].get("answer", ""))}
    return dict.fromkeys(grammar_words("relations"), "other_person") | flags | dict.fromkeys(grammar_words("yes"), _YES)


@cache
def _titles() -> dict[str, str]:
    """The flag that each title of a column gives to what stands under it."""
    return {title: flag for flag, some in data_file("cues")["columns"].items() for title in expand_patterns(some)}


def statements(text: Clauses) -> Iterator[Statement]:
    for block in form_blocks(text.tokens, text.texts):
        header, unread = None, []
        signed = any(_said(text, cell.tokens) == "+" for line in block for cell in line.cells)
        for line in block:
            if _is_header(text, line, first=line is block[0]):
                header = line
                yield from (Statement(None, _NOWHERE, cell.tokens) for cell in line.cells)
                continue
            marked = list(_by_marks(text, line, header)) if header else []
            yield from marked
            if not marked:
                unread.append(line)
                yield from _by_cells(text, line, header, signed)
            if header:
                yield from _by_titles(text, line, header)
        for question in _questions(text, unread):
            yield from _by_boxes(text, question)
    yield from _by_signs(text)


def _said(text: Clauses, tokens: range) -> str:
    """The words of a cell or a label, without the punctuation that ends it."""
    return " ".join(text.words[tokens.start : tokens.stop]).rstrip(" .,:;|")


def _meaning(text: Clauses, tokens: range) -> str | None:
    """What an answer means, though a dash may lead to it and a remark follow it: "- No, never", "Negative (May)"."""
    ends = (
        at for at in tokens[1:_LONGEST_ANSWER] if text.roles[at] in (g.COMMA, g.OPEN) or text.words[at] in (".", ";")
    )
    said = _said(text, range(tokens.start, next(ends, tokens.stop)))
    return _answers().get(said) or _answers().get(said.removeprefix("- "))


def _is_header(text: Clauses, line: Line, first: bool) -> bool:
    """A header offers answers to choose from, or else opens its table and is mostly titles that we know."""
    if line.boxes:
        return False
    said = [_said(text, cell.tokens) for cell in line.cells]
    offered = [_answers()[words] for words in said if words in _answers()]
    if len(set(offered)) > 1 and len(said) - len(offered) <= sum(words in _titles() for words in said) + first:
        side_by_side = any(one in _answers() and other in _answers() for one, other in pairwise(said))
        if side_by_side and (first or said[0] in _titles() or said[0] in _answers()):
            return True
    known = sum(words in _titles() or words in grammar_words("relations") for words in said)
    return first and known > 1 and 2 * known > len(said)


def _label(text: Clauses, line: Line) -> range:
    """The first cell that names something."""
    for cell in line.cells:
        named = any(len(text.words[at]) > 1 and text.words[at][0].isalpha() for at in cell.tokens)
        if named and not _meaning(text, cell.tokens):
            return cell.tokens
    return _NOWHERE


def _is_ticked(text: Clauses, cell: Cell, line: Line) -> bool:
    boxed = [box.ticked for box in line.boxes if box.tokens.start in cell.tokens]
    return any(boxed) if boxed else _said(text, cell.tokens) in grammar_words("ticks") | grammar_words("yes")


def _by_marks(text: Clauses, line: Line, header: Line) -> Iterator[Statement]:
    """A row under columns such as Yes and No, or Self and Mother, takes the meaning of those that it has a mark in."""
    offered = {title: meaning for title in header.cells if (meaning := _answers().get(_said(text, title.tokens)))}
    label = _label(text, line)
    if len(offered) < 2 or not label:
        return
    under = [(cell, title) for cell in line.cells if (title := title_of(cell, header)) and title in offered]
    under = [(cell, title) for cell, title in under if cell.tokens != label]
    chosen = {
        offered[title]: title.tokens
        for cell, title in under
        if _is_ticked(text, cell, line) or _meaning(text, cell.tokens) == offered[title]
    }
    yield from (Statement(None, _NOWHERE, cell.tokens) for cell, _ in under)
    if _YES in chosen:
        return
    yield from (Statement(flag, label, title) for flag, title in chosen.items())
    denials = [cell.tokens for cell, _ in under if _meaning(text, cell.tokens) == "negated"]
    if not chosen and denials:
        yield Statement("negated", label, denials[0])
    elif not chosen and (line.boxes or not under):  # it was asked, and not answered
        yield Statement("uncertain", label, next(iter(offered)).tokens)


def _by_cells(text: Clauses, line: Line, header: Line | None, signed: bool) -> Iterator[Statement]:
    """As in "Diabetes | No | Asthma | Yes". A lone dash denies only in a table that is `signed`, with a plus too."""
    label, answered = _NOWHERE, False
    for cell in line.cells:
        if any(box.tokens.start in cell.tokens for box in line.boxes):
            return
        said, title = _said(text, cell.tokens), title_of(cell, header) if header else None
        meaning = "negated" if signed and said in ("-", "–", "−") else _meaning(text, cell.tokens)
        asked = _titles().get(_said(text, title.tokens)) if title else None
        if meaning == "other_person" and not label:  # "Mother | Stroke"
            yield Statement(meaning, line.tokens, cell.tokens)
        elif meaning and label:
            # "Asthma | No" denies nothing under "Controlled", and nor does the last cell of "Asthma | Yes | No".
            about_label = title is None or asked == "answers"
            if meaning != _YES and not answered and (about_label or meaning != "negated"):
                yield Statement(meaning, label, cell.tokens)
            yield Statement(None, _NOWHERE, cell.tokens[:1])
            answered = True
        elif not label and not header and (flag := _titles().get(said)) in FLAGS:  # "Denies | fever, cough"
            yield Statement(flag, range(cell.tokens.stop, line.cells[:2][-1].tokens.stop), cell.tokens)
            label = cell.tokens
        elif (said[:1].isalpha() and not header) or (not label and any(text.words[at].isalpha() for at in cell.tokens)):
            label, answered = cell.tokens, False


def _by_titles(text: Clauses, line: Line, header: Line) -> Iterator[Statement]:
    """A column of allergens or of relatives' conditions gives its flag to what it holds."""
    for cell in line.cells:
        title = title_of(cell, header)
        said = _said(text, title.tokens) if title else ""
        if not title or _meaning(text, cell.tokens) in (_YES, "negated"):
            continue
        if _titles().get(said) == "whose":
            yield Statement("other_person", line.tokens, title.tokens)
        elif _titles().get(said) in FLAGS:
            yield Statement(_titles()[said], cell.tokens, title.tokens)
        elif said in grammar_words("relations"):
            yield Statement("other_person", cell.tokens, title.tokens)


def _words(text: Clauses, first: int, stop: int) -> range:
    """A stretch without the marks at its ends."""
    while first < stop and not text.words[first][0].isalnum():
        first += 1
    while first < stop and not text.words[stop - 1][0].isalnum():
        stop -= 1
    return range(first, stop)


def _questions(text: Clauses, lines: list[Line]) -> list[_Question]:
    """Each box with its own label, under the label that they answer, if there is one."""
    questions: list[_Question] = []
    for line in filter(lambda line: line.boxes, lines):
        edges = [line.tokens.start, *(at for box in line.boxes for at in (box.tokens.start, box.tokens.stop))]
        parts = [_words(text, *ends) for ends in zip(edges[::2], [*edges[1::2], line.tokens.stop], strict=True)]
        trailing = bool(parts[0]) and not parts[-1]
        labels = parts[:-1] if trailing else parts[1:]
        bare = [_meaning(text, label[-1:] if trailing else label[:1]) for label in labels]
        asked = [_NOWHERE if trailing else parts[0], *[_NOWHERE] * len(labels)]  # what stands before each box
        for at, label in enumerate(labels):
            among_answers = bool(bare[at]) and (any(bare[max(at - 1, 0) : at]) or any(bare[at + 1 : at + 2]))
            labels[at], asked[at + (not trailing)] = _parted(text, label, trailing, among_answers)
        if not asked[0] and bare[0] and asked[-1]:  # "☐ Yes ☒ No  Diabetes"
            asked[0] = asked[-1]
        elif not asked[0] and not questions:
            asked[0] = line.above if _meaning(text, labels[0]) else _NOWHERE
        for box, label, question in zip(line.boxes, labels, asked, strict=False):
            if question or not questions:
                questions.append(_Question(question))
            questions[-1].options.append((box, label))
    return questions


def _parted(text: Clauses, words: range, trailing: bool, among_answers: bool) -> tuple[range, range]:
    """What stands between two boxes: the label of one of them, and the rest."""
    if _meaning(text, words):
        return words, _NOWHERE
    if trailing:
        cuts = [at for at in words[1:] if text.starts[at] or text.roles[at - 1] == g.COLON]
        cut = words.stop - 1 if among_answers else max(cuts, default=words.start)
        return range(cut, words.stop), _words(text, words.start, cut)
    cut = next((at for at in words[1:] if text.starts[at]), words.stop)
    if among_answers and len(words) > 1 and text.is_capitalised(words[1]):
        cut = words[1]
    return range(words.start, cut), _words(text, cut, words.stop)


def _by_boxes(text: Clauses, question: _Question) -> Iterator[Statement]:
    meanings = [_meaning(text, label) for _, label in question.options]
    chosen = {meaning: label for (box, label), meaning in zip(question.options, meanings, strict=True) if box.ticked}
    for (box, label), meaning in zip(question.options, meanings, strict=True):
        if meaning:
            yield Statement(None, _NOWHERE, label)
        elif not box.ticked:
            yield Statement("negated", label, box.tokens)
    if not question.label or not any(meanings):
        return
    mark = question.label.stop - text.starts[question.label.stop]
    if chosen and text.words[mark] == "?":
        yield Statement(None, _NOWHERE, range(mark, mark + 1))
    if chosen.keys().isdisjoint((_YES, None)):
        yield from (Statement(flag, question.label, label) for flag, label in chosen.items())
    if not chosen and all(meanings):
        yield Statement("uncertain", question.label, question.options[0][0].tokens)


def _by_signs(text: Clauses) -> Iterator[Statement]:
    """As in "+cough, -fever". A dash is a minus only near such a plus, or after a comma: most are bullets."""
    tokens = text.tokens
    sign, plus = tokens.among({"+", "-", "–", "−"}), tokens.among({"+"})
    opens_line, after_comma = tokens.flagged(LINE_START), tokens.before(tokens.among({","}))
    close = tokens.after(tokens.touches_previous)
    opens_item = opens_line | after_comma | tokens.before(tokens.among({":", ";"}))
    sign &= tokens.after(tokens.written(opens_with_letter)) & (opens_item | (close & ~tokens.touches_previous))
    places = np.flatnonzero(sign & ~tokens.after(tokens.among({"ve"})))
    lines = np.searchsorted(np.flatnonzero(opens_line), places, "right").tolist()
    signs = list(zip(lines, places.tolist(), strict=True))
    plus_lines = {(tokens.document[at], line) for line, at in signs if plus[at] and opens_line[at] and close[at]}
    for line, group in groupby(signs, key=lambda pair: pair[0]):
        some = [at for _, at in group]
        has_plus = any(plus[at] for at in some)
        listed = any(after_comma[at] and close[at] and not tokens.touches_previous[at] for at in some)
        near_plus = any((tokens.document[some[0]], line + step) in plus_lines for step in (-2, -1, 1, 2))
        for at in some:
            bullet = opens_line[at] and not close[at]
            if not plus[at] and not bullet and (has_plus or (close[at] and (listed or near_plus))):
                stop = at + 2
                while text.role(stop) in (*g.NOMINAL, g.OF, g.OR) and not sign[stop] and not opens_line[stop]:
                    stop += 1
                yield Statement("negated", range(at + 1, stop), range(at, at + 1))
