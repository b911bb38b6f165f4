import shutil

import pytest
from folders import article, copy, event, link, linked_town, story, town, write_run
from playwright.sync_api import expect

from benchmarks.report import chromium
from ecr.report.article import article_html
from ecr.report.page import write_report

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def tab():
    with chromium() as browser:
        yield browser.new_page()


@pytest.fixture
def view(tab):
    """Opens a folder's report. It may raise no error, and ask for nothing but itself."""
    errors, requests = [], []
    tab.on("pageerror", lambda error: errors.append(error))
    tab.on("request", lambda request: requests.append(request.url))

    def open_report(folder, width=1200):
        tab.set_viewport_size({"width": width, "height": 800})
        tab.goto(write_report(folder).as_uri())
        return tab

    yield open_report
    assert not errors and len(requests) == 1


def listed(page):
    return page.locator("#events .name").all_text_contents()


def test_search_filters_and_timeline(view, tmp_path):
    page = view(linked_town(tmp_path))
    assert listed(page)[0] == "mill fire" and len(listed(page)) == 5
    assert page.inner_text("#counts").split()[:2] == ["events", "5"]
    for words, names in [("VELMAR inferno", ["mill fire"]), ("cafe", ["dockers struck"]), ("(.*", []), ("", None)]:
        page.fill("[name=words]", words)
        assert names is None or listed(page) == names
    page.select_option("[name=type]", "Life.Die")
    assert listed(page) == ["two killed"]
    page.select_option("[name=type]", "")
    page.select_option("[name=order]", "latest")
    assert listed(page) == ["dockers struck", "mill fire", "two killed", "wedding", "flood"]
    page.locator("#bars button").first.click()
    assert listed(page) == ["wedding"]
    page.click("[type=reset]")
    page.click("text=1 undated")
    assert listed(page) == ["flood"]
    page.fill("[name=from]", "2024-03-01")
    page.select_option("[name=size]", "2")
    assert listed(page) == ["mill fire"]


def test_a_mention_can_be_reached_and_left_by_keyboard(view, tmp_path):
    page = view(linked_town(tmp_path))
    page.focus("#events a")
    page.keyboard.press("Enter")
    expect(page.locator("#event")).to_be_focused()
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".report[open]")).to_contain_text("Copies in Velmar Post, echo.example")
    assert page.locator(".chosen").all_text_contents() == ["inferno"]
    card = page.locator(".ecr-card")
    expect(card).to_be_hidden()
    for key in ("Tab", "Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(card).to_be_visible()
    assert card.text_content() == "inferno core Crews inferno arg0 Crews"
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    expect(page.locator("#events a").first).to_be_focused()


def test_hostile_text_stays_text_and_the_page_can_ask_for_nothing(view, tmp_path):
    evil = '</script><!--<script>$name</style><img src=x onerror="document.title=1">'
    resolved = article(f"🔥𠮷 حريق {evil} fire", "حريق|fire", "<img", type=evil)
    original = story("a", resolved, title=evil, url="javascript:document.title=1", outlet=evil)
    folder = write_run(tmp_path / "<img src=x>", [original, copy("b", "a", outlet=evil, url=" data:text/html,x")])
    page = view(link(folder, [event(evil, ["a-c0"], type=evil)]))
    page.click("#events a")
    expect(page.locator(".chosen")).to_have_text(["حريق", "fire"])
    assert page.locator("#event h2, .report .title").all_text_contents() == [evil, evil]
    assert page.title() == "Events in <img src=x>"
    assert page.locator("img, a:not([href^='#'])").count() == 0
    attempt = """() => new Promise(done => {
        document.addEventListener("securitypolicyviolation", refusal => done(refusal.effectiveDirective));
        fetch("data:,x").then(() => done("allowed"), () => {});
    })"""
    assert page.evaluate(attempt) == "connect-src"


def test_a_narrow_screen_shows_one_pane_at_a_time(view, tmp_path):
    page = view(town(tmp_path), width=320)
    overflow = "document.documentElement.scrollWidth - innerWidth"
    assert page.evaluate(overflow) <= 0 and page.is_hidden("#event")
    page.click("#events a")
    expect(page.locator(".ecr-text")).to_be_visible()
    assert page.evaluate(overflow) <= 0 and page.is_hidden("#results")
    page.go_back()
    expect(page.locator("#results")).to_be_visible()


def test_stray_dates_do_not_squeeze_the_timeline_and_long_lists_are_paged(view, tmp_path):
    days = ["0001-01-01", "9999-12-31"] + [f"2024-03-{n % 10 + 1:02}" for n in range(118)]
    write_run(tmp_path, [story(f"s{n}", article("x y", "x", "y")) for n in range(120)])
    small = [event(f"e{n}", [f"s{n}-c0"], day) for n, day in enumerate(days)]
    page = view(link(tmp_path, [*small, event("large", [f"s{n}-c1" for n in range(120)])]))
    assert page.locator("#bars button").count() == 10
    assert page.locator("#outside button").all_text_contents() == ["1 earlier", "1 later", "1 undated"]
    for shown in (100, 120):
        page.click("#reports .more")
        assert page.locator(".report").count() == shown
    for label, name in [("1 later", "e1"), ("1 earlier", "e0")]:
        page.click(f"text={label}")
        assert listed(page) == [name]
        page.click("[type=reset]")


def test_an_empty_run(view, tmp_path):
    assert view(write_run(tmp_path)).inner_text("#found") == "No events were found."


def test_in_a_notebook_cards_need_no_script_and_styles_do_not_leak(tab):
    page = tab.context.browser.new_page(java_script_enabled=False)
    around = "<main><p>a <mark>b</mark><sup>c</sup> <small>d</small><i>e</i><details><summary>f</details></main>"
    styles = "nodes => nodes.map(node => [...node.computedStyleMap()].join())"
    page.set_content(around)
    before = page.locator("main *").evaluate_all(styles)
    page.set_content(around + article_html(article("A fire, a blaze.", "fire|blaze")))
    assert page.locator("main *").evaluate_all(styles) == before
    page.locator(".ecr-mention").first.focus()
    assert [card.is_visible() for card in page.locator(".ecr-card").all()] == [True, False]
    expect(page.locator(".ecr-text mark").last).to_have_css("outline-style", "solid")
