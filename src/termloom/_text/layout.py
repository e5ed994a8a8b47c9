"""How a note is laid out: its blocks, cells, boxes, sentences, headings and runs of capitals.

Every reader writes one convention, which is also how people type: a blank line between blocks, a bullet before an
item, " | " between cells, and ☐ or ☒ for a box. Typed forms of these are read alike.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from termloom._english.lists import data_file, word_list
from termloom._text.scan import TAB_WIDTH
from termloom._text.spans import Spans
from termloom._text.tokens import (
    CELL_START,
    LINE_START,
    Tokens,
    count_in,
    is_one_letter,
    is_word_or_number,
    opens_with_digit,
    opens_with_letter,
)

_NARROWEST_WRAP, _WIDEST_WRAP, _LONGEST_LIST_ITEM = 30, 80, 40  # characters
_WIDEST_SPACED_LINE = 100  # a longer line before a blank one is a whole paragraph
_FULL_LINE = 0.8  # of the document's widest
_LONGEST_HEADING = 6  # words
_LONGEST_ACRONYM = 5  # letters
_LONGEST_PAGE_LINE = 20  # tokens
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def gap_before(tokens: Tokens, texts: Sequence[str], at: int) -> str:
    """The white space before a token."""
    return texts[tokens.document[at]][0 if tokens.opens_document[at] else tokens.end[at - 1] : tokens.start[at]]


def opens_block(tokens: Tokens, texts: Sequence[str], at: int) -> bool:
    """Whether a blank line stands before a token."""
    return bool(_BLANK_LINE.search(gap_before(tokens, texts, at)))


def cell_starts(tokens: Tokens, spaces: np.ndarray) -> np.ndarray:
    """For each token, whether it opens a cell. Spaces part cells only before what could not go on with a sentence."""
    new_line, bar = tokens.flagged(LINE_START), tokens.among({"|"})
    bar &= new_line | (spaces > 0) | tokens.after(spaces > 0) | tokens.after(tokens.written(str.istitle))
    wide = (spaces > 1) & ~new_line & ~tokens.before(bar)
    wide &= ~tokens.before(tokens.among({".", ",", ":", ";", "!"}))
    if not wide.any():
        return bar
    ends_cell = ~tokens.after(~(wide | new_line))
    lone_answer = ends_cell & tokens.among(word_list("layout.answers") | word_list("layout.marks"))
    capital = tokens.written(str.istitle) | ((spaces > 2) & tokens.written(_opens_with_capital))
    goes_on = tokens.among(word_list("grammar.function_words") | word_list("layout.leading")) & ~(wide & lone_answer)
    goes_on |= new_line & tokens.among(word_list("layout.bullets"))
    goes_on |= tokens.among({")"}) & tokens.before(new_line)  # "1)"
    goes_on |= boxes(tokens).covers(len(tokens))
    tab = (spaces == TAB_WIDTH) & ~(tokens.before(goes_on) & ~lone_answer & ~capital)
    return bar | (wide & (lone_answer | tab | (capital & ~tokens.before(goes_on))))


def _opens_with_capital(text: str) -> bool:
    return text[0].isupper()


def boxes(tokens: Tokens) -> Spans:
    """The tick boxes in order, valued by whether they are ticked: ☐ and ☒, or typed as "[ ]" and "[x]"."""
    drawn = np.flatnonzero(tokens.among(word_list("layout.empty_boxes") | word_list("layout.ticked_boxes")))
    ticked = np.array([tokens.words[kind] in word_list("layout.ticked_boxes") for kind in tokens.type[drawn]], bool)
    opener, closer = tokens.among({"[", "("}), tokens.among({"]", ")"})
    opener &= ~(tokens.touches_previous & tokens.before(tokens.written(is_one_letter)))  # "f(x)"
    inner = tokens.among(word_list("layout.ticks") | {"_"})
    full = np.flatnonzero(opener & tokens.after(inner) & tokens.after(closer, 2))
    has_tick = np.array([tokens.words[kind] != "_" for kind in tokens.type[full + 1]], bool)
    # Empty brackets in prose are what is left of a citation or a name.
    empty = np.flatnonzero(opener & tokens.after(closer))
    if len(empty):
        opens_item = tokens.flagged(LINE_START)
        opens_item |= tokens.before(opens_item & ~tokens.written(opens_with_letter))
        offered = tokens.after(tokens.among(word_list("layout.answers")), 2)
        forms = tokens.document[np.concatenate([full, drawn, empty[(opens_item | offered)[empty]]])]
        empty = empty[np.isin(tokens.document[empty], forms)]
    found = Spans.joined(
        [Spans(drawn, drawn + 1, ticked), Spans(full, full + 3, has_tick), Spans(empty, empty + 2, empty < 0)]
    )
    return found.where(np.argsort(found.first))


def page_lines(tokens: Tokens) -> Spans:
    """The lines that a page break leaves in the text, such as "Page 1 of 2" and "(continued overleaf)"."""
    first, stop = tokens.run_bounds(tokens.flagged(LINE_START))
    page = tokens.among(word_list("layout.pages"))
    places = np.flatnonzero(page)
    lines = np.unique(np.searchsorted(first, places, "right") - 1)
    lines = lines[(stop - first)[lines] <= _LONGEST_PAGE_LINE]
    said = [" ".join(tokens.words[kind] for kind in tokens.type[first[line] : stop[line]]) for line in lines]
    is_page_line = np.array([bool(_page_line().search(words)) for words in said], bool)
    return Spans(first[lines], stop[lines], lines).where(is_page_line)


@cache
def _page_line() -> re.Pattern[str]:
    return re.compile(data_file("word_lists")["layout"]["page_line"], re.VERBOSE)


def sentence_starts(tokens: Tokens, line_breaks: np.ndarray, spaces: np.ndarray) -> np.ndarray:
    """For each token, whether it opens a sentence. `line_breaks` counts those between it and the token before."""
    new_line, cell, ends = tokens.flagged(LINE_START), tokens.flagged(CELL_START), _sentence_ends(tokens)
    starts = (new_line & ~_soft_wraps(tokens, line_breaks)) | cell
    box = boxes(tokens)
    starts[box.first] = True
    # A line of a table or a form is never wrapped.
    drawn = np.append(np.flatnonzero(cell & ((spaces == TAB_WIDTH) | tokens.among({"|"}))), box.first)
    if len(drawn):
        first, stop = tokens.run_bounds(new_line)
        lines = np.searchsorted(first, drawn, "right") - 1
        starts[first[lines]] = True
        starts[stop[lines][stop[lines] < len(tokens)]] = True
    starts |= tokens.opens_document | tokens.before(ends)
    _join_pages(tokens, starts, ends)
    return starts


def _join_pages(tokens: Tokens, starts: np.ndarray, ends: np.ndarray) -> None:
    """Take away the `starts` by which a page break cuts a sentence."""
    lines = page_lines(tokens)
    if not len(lines.first):
        return
    opens = np.append(True, lines.first[1:] != lines.stop[:-1])
    unfinished, lower_case = _unfinished(tokens), tokens.written(str.islower)
    for first, stop in zip(lines.first[opens], lines.stop[np.roll(opens, -1)], strict=True):
        within = first > 0 and stop < len(tokens) and tokens.document[first - 1] == tokens.document[stop]
        if within and not ends[first - 1] and (unfinished[first - 1] or lower_case[stop]):
            starts[first : stop + 1] = False


def _unfinished(tokens: Tokens) -> np.ndarray:
    """A line that ends in one of these, such as "of" or a comma, goes on however short it is."""
    words = word_list("grammar.function_words") | {",", "any"}
    return tokens.among(words) & ~tokens.written(_opens_with_capital)


def _sentence_ends(tokens: Tokens) -> np.ndarray:
    after_clipping = tokens.before(tokens.among(word_list("layout.clipped")))  # "Dr. Jones"
    initial = tokens.written(is_one_letter)
    inside_name = tokens.before(initial) & tokens.after(tokens.written(str.islower))  # "E. coli"
    clipped_modifier = tokens.before(tokens.among(word_list("layout.clipped_modifiers")))  # "no abd. pain"
    goes_on = inside_name | (clipped_modifier & tokens.after(tokens.written(str.islower)))
    full_stop = tokens.among({"."}) & ~after_clipping & ~goes_on
    word = tokens.written(is_word_or_number)
    query = tokens.after(word) & ~(tokens.touches_previous & tokens.before(word))  # "admitted with ?sepsis"
    return full_stop | tokens.among({"!"}) | (tokens.among({"?"}) & ~query)


def _soft_wraps(tokens: Tokens, line_breaks: np.ndarray) -> np.ndarray:
    """Tokens that start a line only because they did not fit on the one before."""
    new_line, lower_case = tokens.flagged(LINE_START), tokens.written(str.islower)
    overflowed = _overflowed(tokens, line_breaks, lower_case)
    document_is_wrapped = _in_document(tokens, overflowed & lower_case) >= 2

    colon, capital = tokens.among({":"}), tokens.written(_opens_with_capital)
    label = tokens.after(colon) | tokens.after(colon, 2) | tokens.after(colon, 3)  # "Heart rate: 80"
    numbered = tokens.written(str.isdigit) & tokens.after(tokens.among({".", ")"}))
    list_item = tokens.among(word_list("layout.bullets")) | numbered
    fresh_start = list_item | (capital & label) | (tokens.written(str.istitle) & ~document_is_wrapped)

    wraps = (overflowed & ~fresh_start) | (new_line & tokens.before(_unfinished(tokens)) & ~list_item & ~label)
    # Lines may be double spaced, but a capital after a blank line mostly opens a paragraph.
    goes_on = (lower_case & ~label & ~tokens.before(colon)) | tokens.before(tokens.among({"of", "or", "and", "any"}))
    return wraps & ((line_breaks < 2) | goes_on)


def _overflowed(tokens: Tokens, line_breaks: np.ndarray, lower_case: np.ndarray) -> np.ndarray:
    """Tokens that open a line, where the line before had no room for them."""
    new_line = tokens.flagged(LINE_START)
    first, stop = tokens.run_bounds(new_line)
    document, length = tokens.document[first], tokens.end[stop - 1] - tokens.start[first]
    widths = np.zeros(document.max(initial=0) + 1, length.dtype)
    np.maximum.at(widths, document, length)
    width = np.clip(widths[document], _NARROWEST_WRAP, _WIDEST_WRAP)
    word_first, word_stop = tokens.run_bounds(new_line | ~tokens.touches_previous)
    word_length = tokens.end[word_stop[np.searchsorted(word_first, first)] - 1] - tokens.start[first]
    previous_length = np.roll(length, 1) * ~tokens.opens_document[first]
    too_long = previous_length + 1 + word_length > _FULL_LINE * width
    long_enough = previous_length > _LONGEST_LIST_ITEM
    paragraph = (line_breaks[first] > 1) & ~(long_enough & (previous_length <= _WIDEST_SPACED_LINE))
    overflowed = np.zeros(len(tokens), bool)
    overflowed[first] = (too_long | (lower_case[first] & long_enough)) & ~paragraph
    return overflowed


def _in_document(tokens: Tokens, chosen: np.ndarray) -> np.ndarray:
    """For each token, how many of its document's are chosen."""
    first, stop = tokens.run_bounds(tokens.opens_document)
    return np.repeat(np.add.reduceat(chosen, first, dtype=np.int32), stop - first)


def headings(tokens: Tokens, starts: np.ndarray, line_breaks: np.ndarray) -> np.ndarray:
    """For each token, whether it is in a short label before a colon or alone on a line."""
    word = tokens.written(opens_with_letter)
    inside = word | tokens.among({"/", "&", "-", "'s"})
    first, stop = tokens.run_bounds(starts | ~inside | ~tokens.before(inside))
    short = inside[first] & (count_in(word, first, stop) <= _LONGEST_HEADING)
    first, stop = first[short], stop[short]
    last = stop - 1
    words = count_in(word, first, stop)
    lower_case = tokens.written(str.islower) & ~tokens.among(word_list("grammar.function_words") | {"'s"})
    upper_case = tokens.written(str.isupper)
    in_title_case = count_in(lower_case, first, stop) == 0
    in_capitals = count_in(upper_case, first, stop) == words

    # "Findings: the lungs are clear" has a heading. "Pulse rate: 80" and "Rash: none" report a finding.
    number = tokens.written(opens_with_digit) & ~tokens.after(tokens.among({".", ")"}))
    answer = (number | tokens.among(word_list("layout.answers"))) & ~starts
    reports_finding = tokens.after(answer, 2)[last] & ~in_capitals
    before_colon = tokens.after(tokens.among({":"}))[last] & ~lower_case[first] & ~reports_finding

    # "Discharge Summary" on a line of its own, unless the whole note goes on in capitals.
    new_line = starts & ((line_breaks > 0) | tokens.opens_document)
    ends_line = tokens.after(new_line)[last]
    capitals_follow = tokens.after(upper_case)[last] & tokens.after(upper_case, 2)[last]
    title = in_title_case & ~(in_capitals & capitals_follow) & (in_capitals | (words > 1))
    alone = new_line[first] & ends_line & title

    hash_mark = tokens.among({"#"})
    markdown = tokens.before(hash_mark & (new_line | tokens.before(hash_mark)))[first] & ends_line  # "## Plan"
    return Spans(first, stop, first).where((words > 0) & (before_colon | alone | markdown)).covers(len(tokens))


def shouted(tokens: Tokens, starts: np.ndarray) -> np.ndarray:
    """Runs without a lower-case letter that hold two or more words, one of them surely no acronym."""
    has_lower_case = tokens.written(lambda text: text != text.upper())
    after_label = tokens.before(tokens.among({":"}))
    first, stop = tokens.run_bounds(starts | has_lower_case | tokens.before(has_lower_case) | after_label)
    several = Spans(first, stop, first).where(stop - first > 1)
    capitals = tokens.written(str.isupper)
    small_word = tokens.among(word_list("grammar.function_words") - {"a", "or"})
    no_acronym = capitals & (tokens.written(lambda text: len(text) > _LONGEST_ACRONYM) | small_word)
    loud = (count_in(capitals, *several[:2]) > 1) & (count_in(no_acronym, *several[:2]) > 0)
    whole_note = (_in_document(tokens, has_lower_case) == 0) & (_in_document(tokens, no_acronym) > 0)
    return capitals & (several.where(loud).covers(len(tokens)) | whole_note)
