"""Parts of speech: the Penn Treebank's, with some merged."""

from __future__ import annotations

import numpy as np

TAGS = "NN NNS NNP JJ VB VBD VBG VBN IN TO POS CD RB DT CC PRP MD WH FW SYM HYPH LS RP XX".split()
NN, NNS, NNP, JJ, VB, VBD, VBG, VBN, IN, TO, POS, CD, RB, DT, CC, PRP, MD, WH, FW, SYM, HYPH, LS, RP, XX = range(24)
NOUNS = (NN, NNS, NNP)
VERBS = (VB, VBD, VBG, VBN)
_PENN = {"NNPS": NNP, "JJR": JJ, "JJS": JJ, "AFX": JJ, "VBZ": VB, "VBP": VB, "RBR": RB, "RBS": RB, "PDT": DT}
_PENN |= {"PRP$": DT, "EX": PRP, "WDT": WH, "WP": WH, "WP$": WH, "WRB": WH} | {tag: n for n, tag in enumerate(TAGS)}


def from_penn(tag: str) -> int:
    return _PENN.get(tag, XX)


def compound_tag(first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """The tag of a hyphenated compound from those of its ends: IL-2 is a noun, dose-limiting an adjective."""
    result = np.where(np.isin(last, (VBD, VBG, VBN)), JJ, last)
    result = np.where(np.isin(last, (CD, SYM, LS, DT, RP, IN, PRP, XX)), NN, result)
    return np.where((first == CD) & (last == CD), CD, result)
