"""Abbreviations: their definitions, the evidence for their senses, and the sense of each mention."""
