"""Keeping cues out of terms. "Denies chest pain" says something of a term, and is none itself."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from termloom._settings.cues import Lists
from termloom._text import tags
from termloom._text.cues import IGNORE, cue_hashes, grammar_phrases, grammar_words, load_cues
from termloom._text.tokens import JOINED, Tokens

# cues.toml explains these names.
_LEADING = "before", "before_one", "before_all"
_STATING = "verb", "after", "either", "between"


class CueLimits(NamedTuple):
    """For each token, what the cues forbid it to do in a term."""

    left_out: np.ndarray  # it is in no term
    cannot_open: np.ndarray
    cannot_close: np.ndarray
    cannot_go_on: np.ndarray  # a term may end with it, but takes in nothing further


def cue_limits(tokens: Tokens, acronym: np.ndarray, in_notes: bool, users: Lists) -> CueLimits:
    """No cue starts at an `acronym`, as in "NO synthase". `users` holds the user's own cues.

    Outside clinical notes only plain denials count, since "negative regulation" and "query language" are terms there.
    """
    size, hashes = len(tokens), cue_hashes(tokens)
    left_out, cannot_open, cannot_close, cannot_go_on = np.zeros((4, size), bool)
    joined = tokens.flagged(JOINED)
    hyphenated = joined | tokens.after(joined)
    after_noun = tokens.before(tokens.tagged(*tags.NOUNS))
    leads_on = tokens.among(grammar_words("carriers") | grammar_words("carrying") | {"of"})

    for cues in load_cues(users)[: None if in_notes else 1]:
        found = cues.matches(hashes, tokens, acronym)
        # A hyphen that ties a cue to another word makes a name: "no-touch technique", "gluten-free diet".
        apart = ~joined[found.first] & ~tokens.after(joined)[found.stop - 1]
        denials = found.where(apart & cues.are(found, ["before"], "negated"))
        left_out |= denials.covers(size)  # "Denies chest pain", "lungs clear of infiltrate"
        if not in_notes:
            continue

        # "Family history" and "stress test" are terms, but "history of asthma" and "test for HIV" are not.
        leading = found.where(apart & cues.are(found, _LEADING))
        cannot_go_on[leading.stop - 1] = True
        last = found.stop[cues.are(found, ["before_clause"])] - 1
        cannot_go_on[last] |= tokens.after(tokens.among({"of"}))[last]  # "The risks of bleeding"
        left_out |= leading.where(~leads_on[leading.stop - 1]).covers(size)  # "Status post CABG", "absent pulses"
        left_out |= found.where(apart & cues.are(found, _STATING)).covers(size)  # "Embolism excluded"

        # "Negative Romberg" is a statement, but "guaiac negative stool" is a kind of stool.
        opening = found.where(cues.are(found, ["opening"])).covers(size)
        cannot_open |= opening
        left_out |= opening & ~after_noun & ~hyphenated
        # "Pain free" is a statement, but "free flap" and "influenza vaccine" are things.
        cannot_close |= found.where(cues.are(found, ["after_one"], "negated")).covers(size)

        # A fixed name is taken whole: "gram negative rods" holds no "negative rods".
        names = found.where(cues.are(found, [IGNORE]))
        within = names._replace(first=names.first + 1).covers(size)
        cannot_open |= within & tokens.among(cues.lone_words("opening", "before_one"))

    # "Migraine without aura" names a kind of migraine, although it does deny the aura.
    named = grammar_phrases("named_by_lack").find(hashes, tokens).covers(size)
    return CueLimits(left_out & ~named, cannot_open, cannot_close, cannot_go_on & ~named)
