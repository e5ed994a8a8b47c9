from datetime import date

import pytest
from helpers import terms_run

from termloom._corpus.dates import parse_dates
from termloom._errors import TermloomError

DAY = (date(2023, 5, 17), "day")
SPELLINGS = {
    **dict.fromkeys(["1684324800", "1684324800.5", "1684324800000", "1684324800000000000", "45063"], DAY),
    **dict.fromkeys(["17MAY2023:10:30:00", "17MAY23:10:30", "202305171030", "20230517", "2023-05-17T10:30Z"], DAY),
    **dict.fromkeys(["202305", "2023-05", "May 2023", "05/2023"], (date(2023, 5, 1), "month")),
    **dict.fromkeys(["2023-Q2", "2023q2", "Q2 2023"], (date(2023, 4, 1), "quarter")),
    **dict.fromkeys(["2023", "2023.0"], (date(2023, 1, 1), "year")),
    **dict.fromkeys(["#N/A", "\\N", "NULL", "0000-00-00 00:00:00"]),
    "2023-01-01": (date(2023, 1, 1), "day"),
    "-31536000000": (date(1969, 1, 1), "day"),
}


@pytest.mark.parametrize("value", SPELLINGS)
def test_spellings(value):
    assert parse_dates({value: "row 2"}, None) == {value: SPELLINGS[value]}


@pytest.mark.parametrize(
    ("dates", "periods"),
    [
        (["2023", "2023-05", "2023-06"], {"2023": 3}),
        (["2023-Q1", "2023-Q2", "2023-06-02"], {"2023-Q1": 1, "2023-Q2": 2}),
        (["2023", *["2023-05", "2023-06"] * 10], {"(none)": 1, "2023-05": 10, "2023-06": 10}),
    ],
)
def test_no_month_is_invented(dates, periods):
    records = [{"text": f"Knee pain, visit {number}.", "on": on} for number, on in enumerate(dates)]
    run = terms_run(records, date_column="on")
    assert dict(run.groups["value", "documents"].rows()) == periods
    assert run.documents["date_precision"][0] in ("year", "quarter")


@pytest.mark.parametrize(
    ("order", "values"),
    [
        ("year-first", ["230517", "221103"]),
        ("year-first", ["23-05-17", "22-11-03"]),
        ("day-first", ["170523", "31122"]),
        ("day-first", ["17.05.23", "03.11.22"]),
    ],
)
def test_a_year_of_two_digits_is_not_guessed(order, values):
    places = dict.fromkeys(values, "row 2")
    with pytest.raises(TermloomError, match="--date-order day-first or year-first"):
        parse_dates(places, None)
    assert list(parse_dates(places, order).values()) == [DAY, (date(2022, 11, 3), "day")]


@pytest.mark.parametrize("value", ["17052023", "05172023", "051723", "5/17/23", "17/05/2023 10:30"])
def test_an_evident_order_is_not_asked_for(value):
    assert parse_dates({value: "row 2"}, None) == {value: DAY}
