"""Reads a date however it is spelled, and never guesses."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

from dateutil import parser

from ecr.choices import DateOrder

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_NUMERIC = re.compile(r"(?<![\d:])(\d{4}|\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_COMPACT = re.compile(r"((?:1[89]|20)\d{6})(?:T?\d{6}Z?|\.0)?")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119
_EPOCH_SECONDS = 2e8, 5e9  # 1976 to 2128, in any unit down to nanoseconds
_LONGEST = 80


def readings(spelling: str) -> dict[DateOrder, date]:
    """The day that each order of parts would give. It is the day as written, whatever the time zone."""
    if len(spelling) > _LONGEST:
        return {}
    if (numeric := _NUMERIC.search(spelling)) and not _MONTH_NAME.search(spelling):
        return _numeric_readings(*numeric.groups())
    with suppress(ValueError, OverflowError):
        return dict.fromkeys(_ORDERS, _plain_day(spelling))
    return {}


def proven_order(spellings: Iterable[str]) -> DateOrder | None:
    """The one order that fits all of a file's dates, as 25/03/2018 shows what 04/03/2018 means."""
    orders = set(_ORDERS)
    for spelling in spellings:
        orders &= readings(spelling).keys() or orders
    return orders.pop() if len(orders) == 1 else None


def _numeric_readings(first: str, separator: str, middle: str, last: str) -> dict[DateOrder, date]:
    parts: dict[DateOrder, tuple[str, str, str]] = {"dmy": (last, middle, first), "mdy": (last, first, middle)}
    if len(first) == 4:
        parts = dict.fromkeys(_ORDERS, (first, middle, last))
    elif len(last) < 4 and separator == "-":
        parts["ymd"] = first, middle, last
    days = {}
    for order, (year, month, day) in parts.items():
        with suppress(ValueError):
            days[order] = datetime.strptime(f"{year} {month} {day}", f"%{'Y' if len(year) == 4 else 'y'} %m %d").date()
    return days


def _plain_day(spelling: str) -> date:
    """Raises ValueError unless the spelling gives a year, a month and a day."""
    if compact := _COMPACT.fullmatch(spelling):
        return date.fromisoformat(compact[1])
    if _NUMBER.fullmatch(spelling):
        number = float(spelling)
        if int(number) in _SPREADSHEET_DAYS:
            return date(1899, 12, 30) + timedelta(int(number))
        for seconds in (number, number / 1e3, number / 1e6, number / 1e9):
            if _EPOCH_SECONDS[0] <= seconds < _EPOCH_SECONDS[1]:
                return datetime.fromtimestamp(seconds, UTC).date()
    elif _MONTH_NAME.search(spelling):
        # The parser fills gaps from its default, so two defaults agree only on a whole date.
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
        one, other = (parser.parse(spelling, default=default, ignoretz=True).date() for default in defaults)
        if one == other:
            return one
    raise ValueError(spelling)
