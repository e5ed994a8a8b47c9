"""The start page: choosing notes, making a run of them, and opening earlier runs."""
