from datetime import date

import pytest

from ecr.archive.dates import proven_order, readings


@pytest.mark.parametrize(
    "spelling",
    [
        "2018-03-25",
        "2018/3/25",
        "2018-03-25 09:30:00",
        "2018-03-25T23:30:00-05:00",
        "20180325",
        "20180325093000",
        "25/03/2018",
        "3/25/18 9:30 PM",
        "25.03.2018",
        "March 25, 2018",
        "25th March 2018",
        "25-Mar-18",
        "Sun, 25 Mar 2018 23:30:00 -0500",
        "March 25, 2018 Sunday",
        "1521970200",
        "1521970200000",
        "43184",
        "201803250930",
        "20180325T093000+0100",
        "09.30.00 25.03.2018",
        "March 25, 2018, Sunday, Late Edition - Final",
        "Sun Mar 25 09:30:00 +0000 2018",
    ],
)
def test_one_reading(spelling):
    assert set(readings(spelling).values()) == {date(2018, 3, 25)}


@pytest.mark.parametrize(
    "spelling",
    ["2018", "March 2018", "March 25", "2018-03", "yesterday", "09:30", "2018-02-30", "0", "0001-01-01T00:00:00"],
)
def test_no_gap_is_filled(spelling):
    assert readings(spelling) == {}


def test_order_comes_only_from_proof():
    assert readings("03/04/2018") == {"dmy": date(2018, 4, 3), "mdy": date(2018, 3, 4)}
    assert proven_order(["03/04/2018", "2018-03-25", "junk"]) is None
    assert proven_order(["03/04/2018", "25/03/2018"]) == "dmy"
    assert proven_order(["03/04/2018", "25/03/2018", "03/25/2018"]) is None


def test_short_years():
    assert readings("5 Mar 65")["dmy"] == readings("5/3/65")["dmy"] == date(1965, 3, 5)
    assert readings("18/03/25", "ymd")["ymd"] == date(2018, 3, 25)
