"""Writes the table of general English word frequencies that termloom ships, from the wordfreq package.

    uv run --with wordfreq==3.1.1 scripts/write_word_frequencies.py

The first line is the credit. Line n after it, from 0, has the words whose Zipf frequency is 9 - n / 100.
"""

import gzip
from importlib.metadata import version

import wordfreq

from termloom._english.words import FREQUENCIES

credit = (
    f"The large English list of wordfreq {version('wordfreq')}, by Robyn Speer, as plain text. CC BY-SA 4.0. "
    "It draws on SUBTLEX (Marc Brysbaert and others; freely available data) and the other sources in NOTICE.md."
)
by_centibel = wordfreq.get_frequency_list("en", "large")
assert not any(" " in word or "\n" in word for words in by_centibel for word in words)
lines = [credit, *(" ".join(words) for words in by_centibel)]
FREQUENCIES.write_bytes(gzip.compress("\n".join(lines).encode(), mtime=0))
