"""Reads a date however it is spelled, and never guesses."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from ecr.choices import DateOrder

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_NUMERIC = re.compile(r"(?<![\d:])(\d{4}|\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d?)(?![\d:])")
_MONTH_NAME = re.compile(r"jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec", re.IGNORECASE)
_COMPACT = re.compile(r"((?:1[89]|20)\d\d[01]\d[0-3]\d)(?:[T ].*|\d{2}|\d{4}|\d{6}Z?|\.0)?")
_UP_TO_YEAR = re.compile(r".*?\d.*?\b(19|20)\d\d(?=,)")
_NUMBER = re.compile(r"\d+(\.\d+)?")
_SPREADSHEET_DAYS = range(20_000, 80_000)  # 1954 to 2119
_EPOCH_SECONDS = 2e8, 5e9  # 1976 to 2128, in any unit down to nanoseconds
_YEARS = range(1600, 2200)  # Others are placeholders, such as 0001-01-01.
_FIRST_FUTURE_YEAR = 2050  # A year of two digits is before this one.
_LONGEST = 80


@lru_cache(1024)
def readings(spelling: str, asked: DateOrder | None = None) -> Mapping[DateOrder, date]:
    """The day that each order of parts would give. It is the day as written, whatever the time zone."""
    days: dict[DateOrder, date] = {}
    with suppress(ValueError, ArithmeticError):
        if len(spelling) > _LONGEST:
            return {}
        numeric = [] if _MONTH_NAME.search(spelling) or _COMPACT.fullmatch(spelling) else _NUMERIC.findall(spelling)
        if numeric:  # The longest, since a time can look like a date.
            days = _numeric_readings(max(numeric, key=lambda parts: len(parts[0] + parts[3])), asked)
        else:
            days = dict.fromkeys(_ORDERS, _plain_day(spelling))
    return {order: _in_its_century(day, spelling) for order, day in days.items() if day.year in _YEARS}


def proven_order(spellings: Iterable[str]) -> DateOrder | None:
    """The one order that fits all of a file's dates, as 25/03/2018 shows what 04/03/2018 means."""
    orders = set(_ORDERS)
    for spelling in spellings:
        orders &= readings(spelling).keys() or orders
    return orders.pop() if len(orders) == 1 else None


def _in_its_century(day: date, spelling: str) -> date:
    is_short = day.year >= _FIRST_FUTURE_YEAR and str(day.year) not in spelling and not _NUMBER.fullmatch(spelling)
    return day.replace(year=day.year - 100) if is_short else day


def _numeric_readings(numeric: tuple[str, str, str, str], asked: DateOrder | None) -> dict[DateOrder, date]:
    first, separator, middle, last = numeric
    parts: dict[DateOrder, tuple[str, str, str]] = {"dmy": (last, middle, first), "mdy": (last, first, middle)}
    if len(first) == 4:
        parts = dict.fromkeys(_ORDERS, (first, middle, last))
    elif len(last) < 4 and (separator == "-" or asked == "ymd"):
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
        spelling = whole[0] if (whole := _UP_TO_YEAR.match(spelling)) else spelling  # Drops "Late Edition" and such.
        defaults = datetime(2000, 1, 1), datetime(2004, 3, 2)
        one, other = (parser.parse(spelling, default=default, ignoretz=True).date() for default in defaults)
        if one == other:
            return one
    raise ValueError(spelling)
