"""Sentences, headings and runs of capitals, from punctuation, case and the lengths of lines."""

from __future__ import annotations

import numpy as np

from termloom._english.lists import word_list
from termloom._text.spans import Spans
from termloom._text.tokens import (
    Tokens,
    count_in,
    is_one_letter,
    is_word_or_number,
    opens_with_digit,
    opens_with_letter,
)

_NARROWEST_WRAP, _WIDEST_WRAP, _LONGEST_LIST_ITEM = 30, 80, 40  # characters
_FULL_LINE = 0.8  # of the document's widest
_LONGEST_HEADING = 6  # words
_LONGEST_ACRONYM = 5  # letters


def sentence_starts(tokens: Tokens, line_breaks: np.ndarray) -> np.ndarray:
    """For each token, whether it opens a sentence. `line_breaks` counts those between it and the token before."""
    new_line = tokens.opens_document | (line_breaks > 0)
    hard_break = (line_breaks > 1) | (new_line & ~_soft_wraps(tokens, new_line))
    return tokens.opens_document | tokens.before(_sentence_ends(tokens)) | hard_break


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


def _soft_wraps(tokens: Tokens, new_line: np.ndarray) -> np.ndarray:
    """Tokens that start a line only because they did not fit on the one before."""
    lower_case = tokens.written(str.islower)
    overflowed = _overflowed(tokens, new_line, lower_case)
    document_is_wrapped = _in_document(tokens, overflowed & lower_case) >= 2

    colon, capital = tokens.among({":"}), tokens.written(lambda text: text[0].isupper())
    label = tokens.after(colon) | tokens.after(colon, 2) | tokens.after(colon, 3)  # "Heart rate: 80"
    numbered = tokens.written(str.isdigit) & tokens.after(tokens.among({".", ")"}))
    list_item = tokens.among(word_list("layout.bullets")) | numbered
    fresh_start = list_item | (capital & label) | (tokens.written(str.istitle) & ~document_is_wrapped)

    # A line that ends in "of" or a comma goes on, however short it is.
    unfinished = tokens.before(tokens.among(word_list("grammar.function_words") | {","}) & ~capital)
    return (overflowed & ~fresh_start) | (new_line & unfinished & ~list_item & ~label)


def _overflowed(tokens: Tokens, new_line: np.ndarray, lower_case: np.ndarray) -> np.ndarray:
    """Tokens that open a line, where the line before had no room for them."""
    first, stop = tokens.run_bounds(new_line)
    document, length = tokens.document[first], tokens.end[stop - 1] - tokens.start[first]
    widths = np.zeros(document.max(initial=0) + 1, length.dtype)
    np.maximum.at(widths, document, length)
    width = np.clip(widths[document], _NARROWEST_WRAP, _WIDEST_WRAP)
    word_first, word_stop = tokens.run_bounds(new_line | ~tokens.touches_previous)
    word_length = tokens.end[word_stop[np.searchsorted(word_first, first)] - 1] - tokens.start[first]
    previous_length = np.roll(length, 1) * ~tokens.opens_document[first]
    too_long = previous_length + 1 + word_length > _FULL_LINE * width
    overflowed = np.zeros(len(tokens), bool)
    overflowed[first] = too_long | (lower_case[first] & (previous_length > _LONGEST_LIST_ITEM))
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
