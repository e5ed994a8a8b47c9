import polars as pl

from termloom._text import counts


def test_counts_add_up_on_the_way_whatever_the_order_of_their_columns(monkeypatch):
    monkeypatch.setattr(counts, "_FEWEST_ROWS", 1)  # as in a large corpus
    part = pl.DataFrame({"form": ["a"], "variant": ["A"], "frequency": [2]})
    total = counts.add_up([part] * 5, "variant", "form")
    assert total.rows(named=True) == [{"variant": "A", "form": "a", "frequency": 10}]
