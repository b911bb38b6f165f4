import hashlib
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecr.copies.compare import is_near_copy
from ecr.copies.sketch import Label, Sketch, sketch

SENTENCES = [
    "Fire destroyed the Tarnwick flour mill early on Monday, and left 120 people without work.",
    "Crews from sixty villages fought the blaze for two hours before the roof fell in.",
    '"We have lost everything," said the owner, Mrs. Edda Quill, whose family built the mill in 1904.',
    "Police closed the east bridge and told residents to keep their windows shut.",
    "The damage is put at 4 million crowns, although insurers have yet to inspect the site.",
    "An inquiry will open on Friday.",
]
STORY = "\n\n".join(SENTENCES)
REST = "\n\n".join(SENTENCES[1:])
NEWS = (
    "Detectives later arrested a former foreman at his home and seized several cans of fuel from a shed.\n\n"
    "He appeared in court that evening, where a judge refused bail and ordered a medical report."
)
FOOTER = " ".join(f"The Courier has served district {n} of the valley for many a long year." for n in range(20))

layouts = pytest.mark.parametrize("layout", [str, lambda text: " ".join(text.split())], ids=["lines", "flat"])


def digest(text):
    return Label.unpack(sketch(text)).digest


def is_copy(copy, original):
    return digest(copy) == digest(original) or is_near_copy(*(Sketch.unpack(sketch(t)) for t in (copy, original)))


def share_a_key(*texts):
    return set.intersection(*(set(Label.unpack(sketch(text)).keys) for text in texts))


def with_line(line):
    return "\n\n".join([*SENTENCES[:2], line, *SENTENCES[2:]])


@pytest.mark.parametrize(
    "text",
    [
        STORY.upper(),
        STORY.replace("\n", "\r\n"),
        STORY.replace('"We', "“We").replace(',"', ",”"),
        STORY.replace(" ", "\N{NO-BREAK SPACE} ").replace(",", " ,"),
        "\N{ZERO WIDTH NO-BREAK SPACE}" + textwrap.fill(STORY, 40),
    ],
    ids=["case", "line ends", "quotes", "spaces", "wrapped"],
)
def test_exact_copies_have_one_digest(text):
    assert digest(text) == digest(STORY)


@pytest.mark.parametrize(
    "pair", [("Up 1 23", "Up 12 3"), ("It is -5", "It is 5"), ("$5", "£5"), ("1.5", "15"), ("火灾", "水灾")]
)
def test_signs_and_numbers_are_not_spacing(pair):
    assert not is_copy(*pair)


NEAR = {
    "headline": f"Historic mill lost in night blaze\n\n{STORY}",
    "title case": f"Historic Mill Lost In Night Blaze\n{STORY}",
    "question": f"Who burned the mill?\n{STORY}",
    "dateline": f"TARNWICK, Jan. 5 (Wire) — {STORY}",
    "state": f"SALEM, Ore. (AP)--{STORY}",
    "byline": f"Mill lost\nBy Jo Q. Marsh, Staff Writer\nVELMAR - {STORY}",
    "credit": f"{STORY}\n\n(Reporting by Jo Marsh; Editing by Al Reed)",
    "copyright": f"{STORY}\n\n© 2020 The Post. All rights reserved. This material may not be rewritten or sold.",
    "unknown footer": f"{STORY}\n\nThe Post is owned by a trust.",
    "advert": with_line("ADVERTISEMENT"),
    "continues": with_line("Story continues below advertisement"),
    "teaser": with_line("Read more: Ten mills to see in Velmar"),
    "teaser with stop": with_line("Read more: Is your mill safe?"),
    "typos": STORY.replace("destroyed", "destoryed").replace("residents", "residnts"),
    "trimmed": "\n\n".join(SENTENCES[:-1]),
    "cut": STORY[:-50] + "...",
}


@layouts
@pytest.mark.parametrize("name", NEAR)
@pytest.mark.parametrize("original", [STORY, f"Town mourns its old mill\n\n{STORY}\n\nCopyright 2020 Example Wire."])
def test_wire_copies(layout, name, original):
    copy, original = layout(NEAR[name]), layout(original)
    assert is_copy(copy, original) and share_a_key(copy, original)


@layouts
@pytest.mark.parametrize("headings", [("", ""), ("Mill lost\n", "Night of flames in the valley\n")])
@pytest.mark.parametrize(
    "change",
    [
        *(("Fire", "Wind"), ("Tarnwick", "Tarnwich"), ("Monday", "Sunday"), ("120", "210"), ("sixty", "sixth")),
        *(("two", "ten"), ("Edda", "Edna"), ("east", "west"), ("million", "billion"), ("closed", "cleared")),
        *(("will open", "will not open"), ("Friday", "Tuesday")),
    ],
    ids=str,
)
def test_one_changed_fact_makes_another_report(layout, headings, change):
    assert not is_copy(layout(headings[0] + STORY.replace(*change)), layout(headings[1] + STORY))


LEADS = [
    ("{} Corp reported a loss for the third quarter of the year.", "Northern Star Mining", "Blue Lake Paper"),
    ("{} Inc. reported a loss for the third quarter of the year.", "Acme", "Bolt"),
    ("Police in {} arrested Jo Marsh after a long chase through the old town.", "Tarnwick", "Port Velmar"),
    ("A quake struck {} early Monday, according to the National Survey of the coast.", "Tarnwick", "Velmar"),
    ("{} beat Ossel Rovers by two goals in the last match of the season.", "Tarnwick Town", "Port Velmar"),
    ('The mayor of {} said: "The damage is worse than any of us had feared."', "Tarnwick", "Velmar"),
    ("The mill was sold to {} Inc. The buyer has not yet said what it will do.", "Acme", "Bolt"),
    ("{} (NYSE: ACM) reported a loss for the third quarter of the year.", "Acme", "Bolt"),
    ("Heavy rain is expected in the hills on {}.", "Monday", "Friday"),
    ("{} beat Ossel in a Group A match that was twice stopped by rain.", "Tarnwick", "Velmar"),
]


@pytest.mark.parametrize("width", [None, 30, 50, 10_000])
@pytest.mark.parametrize(
    "headings",
    [("", ""), ("News from the valley\n\n", "What we know now\n\n"), ("Big Day In Town\n\n", "All You Need Now\n\n")],
)
@pytest.mark.parametrize(("lead", "first", "second"), LEADS)
def test_reports_that_differ_only_in_the_lead(width, headings, lead, first, second):
    texts = [f"{heading}{lead.format(fact)} {REST}" for heading, fact in zip(headings, (first, second), strict=True)]
    assert not is_copy(*(textwrap.fill(text, width) if width else text for text in texts))


@pytest.mark.parametrize(
    "headings", [("", ""), ("Acme Beats All Forecasts ", "Bad Year For Bolt "), ("Up ", "No gain ")]
)
def test_a_name_is_not_taken_for_the_end_of_a_headline(headings):
    rest = f"Energy reported a loss for the third quarter of the year. {REST}"
    assert not is_copy(f"{headings[0]}Acme {rest}", f"{headings[1]}Bolt {rest}")


@pytest.mark.parametrize(
    "headings",
    [
        ("Mill lost By Jo Marsh", "Town mourns By Al Reed"),
        ("Mill lost By Jo Marsh, Staff Writer", "Town mourns By Al Q. Reed, Staff Writer"),
        ("Night of flames in Tarnwick", "Old Mill Burns To The Ground"),
    ],
)
def test_headings_that_end_in_names_and_run_into_the_lead(headings):
    assert is_copy(*(f"{heading} {STORY}" for heading in headings))


def test_footers_are_told_from_a_last_sentence_with_no_stop():
    assert is_copy(f"{STORY[:-1]}\n\nThis story first appeared in the Post.", f"{STORY[:-1]}\n\nReporting by Al Reed")


OTHERS = {
    "shared footer": (f"Dockers struck at Port Velmar. {FOOTER}", f"Floods closed the Ossel bridge. {FOOTER}"),
    "shared header": (f"{FOOTER} Dockers struck at Port Velmar.", f"{FOOTER} Floods closed the Ossel bridge."),
    "footer alone": (f"Dockers struck at Port Velmar. {FOOTER}", FOOTER),
    "follow-up": (f"{STORY}\n\n{NEWS}", STORY),
    "update within": (with_line("One firefighter has died."), STORY),
    "brief": (STORY, f"{STORY}\n\n{NEWS} {FOOTER}"),
    "short": (f"Mill lost\n{SENTENCES[0]}", f"Town mourns\n{SENTENCES[0]}"),
    "last line": (f"{STORY}\nScore: 3-1\nCopyright 2020 Wire", f"{STORY}\nScore: 2-0\nCopyright 2020 Wire"),
    "footnote": tuple(
        f"The mill burned on {day}.[1] {STORY.replace('Fire', 'The fire')}" for day in ("Monday", "Friday")
    ),
    "last teaser": tuple(f"{STORY}\nMore: Mills\n{SENTENCES[4].replace('4', n)}" for n in "45"),
    "after a teaser": tuple(with_line("Read more: Mills").replace("1904", year) for year in ("1904", "1905")),
}


@layouts
@pytest.mark.parametrize("name", OTHERS)
def test_other_stories(layout, name):
    first, second = map(layout, OTHERS[name])
    assert not is_copy(first, second) and not is_copy(second, first)


def test_a_copy_may_lack_more_than_it_may_add():
    story = f"{STORY} {FOOTER}"
    assert is_copy(story, f"{story} {NEWS}") and not is_copy(f"{story} {NEWS}", story)


def test_a_sketch_is_small_unreadable_and_the_same_everywhere():
    packed = sketch(STORY)
    assert len(packed) < 200
    assert not any(word in packed.lower() for word in STORY.lower().encode().split() if len(word) > 3)
    assert hashlib.sha256(packed).hexdigest()[:16] == "256a336ea29d9389"  # Stored sketches go stale if this changes.


@given(st.text(st.characters() | st.sampled_from(".?\n\0 -Aa1\ud800")))
def test_any_text_has_a_sketch(text):
    assert Sketch.unpack(sketch(text)).leads
