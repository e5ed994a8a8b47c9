"""The report's charts, as files. They go by numbers, since a label or a group's value could not name a file safely."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from termloom._export import svg
from termloom._export.tables import write_frames
from termloom._query import Content, Result, topic_layout
from termloom._query.groups import NO_VALUE
from termloom._query.periods import dated_periods, in_years, stray_periods

Chart = tuple[str, str, bytes]  # its file's name, its title, and the file

_BARS, _MOST_BARS = 20, 100
_FEWEST_IN_PERIOD = 5  # documents, as in the report's topic-groups.js
_MEAN_SHARES = "Mean share of a document, with 95% intervals."


def write_figures(result: Result, content: Content, folder: Path) -> None:
    """Write each chart of the content that may be shared as SVG, and `figures.csv` with their titles."""
    titles = []
    for charts in (_overall(content), _of_topics(content), _of_groups(content), _of_fitting(result)):
        for name, title, drawing in charts:
            (folder / f"{name}.svg").write_bytes(drawing)
            titles.append((f"{name}.svg", title))
    listed = pl.DataFrame(titles, {"file": pl.String, "title": pl.String}, orient="row")
    write_frames([listed], folder / "figures.csv", for_excel=True)


def _percent(share: float) -> str:
    if 0 < share < 0.0005:
        return "<0.1%"
    if 0.995 <= share < 1:
        return ">99%"
    return f"{share:.1%}" if 0 < share < 0.0995 else f"{share:.0%}"


def _bars(name: str, title: str, caption: str, bars: list[svg.Bar], most: int = _BARS) -> Iterator[Chart]:
    """A chart of the first bars, if there are any."""
    if len(bars) > most:
        caption += f" The first {most} of {len(bars):,}."
    if bars:
        yield name, title, svg.bar_chart(title, caption, bars[:most])


def _share_bar(label: str, row: dict[str, Any], beside: str = "") -> svg.Bar:
    limits = "under 0.1%" if row["high"] < 0.0005 else f"{_percent(row['low'])[:-1]}–{_percent(row['high'])}"
    text = f"{_percent(row['share'])} ({limits}){beside}"
    return svg.Bar(label, row["share"], text, interval=(row["low"], row["high"]))


def _overall(content: Content) -> Iterator[Chart]:
    terms = [svg.Bar(term, count, f"{count:,}") for term, count in content.terms["term", "frequency"].rows()]
    yield from _bars("terms", "Leading terms", "Mentions of each term, in the order of their scores.", terms)
    topics = content.topics.sort("share", descending=True, maintain_order=True)["topic_id", "title", "share"].rows()
    bars = [svg.Bar(f"{topic}. {name}", share, _percent(share)) for topic, name, share in topics]
    yield from _bars("topics", "Topics", "Share of text.", bars, _MOST_BARS)
    if bars:
        yield "topic-map", "Topic map", _map(content.topics)


def _map(topics: pl.DataFrame) -> bytes:
    laid_out, figure = topic_layout.lay_out_topics(topics), svg.Figure("Topic map", topic_layout.WIDTH)
    for topic, name, x, y, radius, named in topics["topic_id", "title"].hstack(laid_out.discs).rows():
        figure.shape("circle", cx=x, cy=y, r=radius, fill=svg.PALE, stroke=svg.BLUE)
        if radius >= 8:
            figure.text(x, y + 4, str(topic), "middle", 11)
        for number, line in enumerate(_name_lines(name) if named else [], 1):
            figure.text(x, y + radius + 13 * number, line, "middle", 11)
    return figure.finished(laid_out.height, topic_layout.CAPTION)


def _name_lines(name: str) -> list[str]:
    """Two lines, broken at a comma if that is early enough, or else at a space."""
    first = svg.fitted(name, topic_layout.NAME_WIDTH, 11)
    cut = first.rfind(", ") + 1 or first.rfind(" ")
    if first == name or cut <= 0:
        return [first]
    return [name[:cut], svg.fitted(name[cut + 1 :], topic_layout.NAME_WIDTH, 11)]


def _of_topics(content: Content) -> Iterator[Chart]:
    strays = stray_periods(content.groups)
    totals = content.vocabulary.select("token", total="frequency")
    tokens = content.topic_terms.join(totals, on="token", maintain_order="left")
    for topic, name in content.topics["topic_id", "title"].rows():
        rows = tokens.filter(topic_id=topic)["term", "frequency", "total"].rows()
        bars = [svg.Bar(term, uses, f"{uses:,.0f} of {total:,}", total) for term, uses, total in rows]
        caption = "Uses in the fitted documents: in this topic (blue), and in all topics (pale)."
        yield from _bars(f"topic-{topic}-phrases", f"{topic}. {name}", caption, bars)

        shares = content.group_topics.filter(topic_id=topic)
        groups = shares.filter(by="group").sort("share", descending=True, maintain_order=True).to_dicts()
        bars = [_share_bar(row["value"], row, f", n = {row['documents']:,}") for row in groups]
        yield from _bars(f"topic-{topic}-groups", f"{topic}. {name}, by group", _MEAN_SHARES, bars, _MOST_BARS)

        periods = dated_periods(shares).filter(~pl.col("value").is_in(strays))
        if periods.height:
            undated = shares.filter(by="period", value=NO_VALUE)["documents"].sum()
            title = f"{topic}. {name}, over time"
            yield f"topic-{topic}-time", title, _over_time(title, periods, int(undated), strays)


def _over_time(title: str, periods: pl.DataFrame, undated: int, strays: list[str]) -> bytes:
    rows = periods["value", "share", "low", "high", "documents"].rows()
    points = [
        svg.Point(in_years(value), share, value, (low, high), slight=documents < _FEWEST_IN_PERIOD)
        for value, share, low, high, documents in rows
    ]
    sizes = periods["documents"].to_list()
    caption = f"{_MEAN_SHARES} Documents in a period: {min(sizes):,} to {max(sizes):,}."
    if min(sizes) < _FEWEST_IN_PERIOD:
        caption += f" Hollow marks, off the line, have fewer than {_FEWEST_IN_PERIOD}."
    if strays:
        caption += f" Not drawn, as far from the other dates: {', '.join(strays)}."
    if undated:
        caption += f" Left out for lack of a date: {undated:,}."
    return svg.line_chart(title, caption, points, _percent)


def _of_groups(content: Content) -> Iterator[Chart]:
    shares = content.group_topics.join(content.topics["topic_id", "title"], on="topic_id", maintain_order="left")
    shares = shares.join(
        content.groups.with_row_index("group")["by", "value", "group"], on=["by", "value"], maintain_order="left"
    )
    for (number, value), some in shares.group_by("group", "value", maintain_order=True):
        rows = some.sort("share", descending=True, maintain_order=True).to_dicts()
        bars = [_share_bar(f"{row['topic_id']}. {row['title']}", row) for row in rows]
        caption = f"{_MEAN_SHARES} Documents: {rows[0]['documents']:,}."
        yield from _bars(f"group-{number}-topics", f"Topics of {value}", caption, bars)


def _of_fitting(result: Result) -> Iterator[Chart]:
    if not result.has("trace"):
        return
    sweeps = [svg.Point(sweep, value, f"{sweep:,}") for sweep, value in result.table("trace").rows()]
    if len(sweeps) > 1:
        caption = "Log likelihood per token, by sweep."
        yield "convergence", "Convergence", svg.line_chart("Convergence", caption, sweeps, "{:g}".format)
    tried = result.table("topic_choice")["topics", "score", "chosen"].rows()
    if tried:
        sizes = [svg.Point(size, score, f"{size:,}", marked=chosen) for size, score, chosen in tried]
        title, caption = "Choice of the number of topics", "The held-out score of each. The chosen one is marked."
        yield "choice-of-topics", title, svg.line_chart(title, caption, sizes, "{:g}".format)
