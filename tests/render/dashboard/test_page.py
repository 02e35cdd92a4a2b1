import pytest

from tests.action.act import program
from tests.insights.known import write_history
from tests.project import Project
from tests.render.dashboard.browser import chromium

TITLE = '</td><script>document.title = "ran"</script><img src=missing.png>'
TASK = "</svg><style>body { display: none }</style>{{ 7 * 7 }}" + "wide" * 60


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(program("chromium"), tmp_path_factory.mktemp("profile")) as browser:
        yield browser


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("page") / "shop <b>")
    write_history(project, TITLE, TASK)
    project.morph("dashboard", "--until", "2026-03-08", "--out", out := project.path.with_name("page.html"))
    return out


def test_it_logs_nothing_and_fetches_nothing(browser, page):
    browser.open(page)
    assert not browser.seen("Log.entryAdded", "Runtime.consoleAPICalled", "Runtime.exceptionThrown")
    assert [each["request"]["url"] for each in browser.seen("Network.requestWillBeSent")] == [page.as_uri()]


def test_titles_and_tasks_stay_text(browser, page):
    browser.open(page)
    cells = browser.value("[...document.querySelectorAll('td, span')].map(cell => cell.textContent)")
    assert {TITLE, TASK} <= set(cells)
    assert browser.value("document.querySelectorAll('script, img, h1 b').length") == 0


def test_the_policy_would_stop_a_script(browser, page):
    tampered = page.with_name("tampered.html")
    tampered.write_text(page.read_text().replace("<main>", f"<main>{TITLE}"))
    browser.open(tampered)
    assert browser.value("document.title") != "ran"
    assert any(each["entry"]["source"] == "security" for each in browser.seen("Log.entryAdded"))


def test_columns_are_drawn_to_scale(browser, page):
    browser.open(page)
    chart = "document.querySelectorAll('[aria-label$=\"iterations to merge\"] rect')"
    two, one = browser.value(f"[...{chart}].map(column => column.getBBox().height)")
    assert two == pytest.approx(2 * one)
    assert one > 20


@pytest.mark.parametrize("width", [320, 768, 1280])
def test_nothing_sticks_out(browser, page, width):
    browser.open(page, width)
    browser.value("document.querySelectorAll('details').forEach(each => each.open = true) ?? 0")
    assert browser.value("document.documentElement.scrollWidth") == width


def test_no_column_is_off_the_screen_of_a_phone(browser, page):
    browser.open(page, 320)
    browser.value("document.querySelectorAll('details').forEach(each => each.open = true) ?? 0")
    edges = browser.value("[...document.querySelectorAll('td, .turn')].map(cell => cell.getBoundingClientRect().right)")
    assert 0 < max(edges) <= 320


def test_text_is_readable_in_light_and_dark(browser, page):
    def luminance(selector, what):
        colour = browser.value(f"getComputedStyle(document.querySelector('{selector}')).{what}")
        parts = [((int(part) / 255 + 0.055) / 1.055) ** 2.4 for part in colour[4:-1].split(",")]
        return 0.05 + 0.2126 * parts[0] + 0.7152 * parts[1] + 0.0722 * parts[2]

    for scheme in ("light", "dark"):
        browser.open(page, scheme=scheme)
        paper = luminance("body", "backgroundColor")
        assert (paper > 0.5) == (scheme == "light")
        for ink in (luminance("h2", "color"), luminance("summary", "color"), luminance("text", "fill")):
            assert max(ink, paper) / min(ink, paper) >= 4.5


def test_the_keyboard_reaches_the_figures_behind_a_chart(browser, page):
    browser.open(page)
    for _ in range(browser.value("document.querySelectorAll('nav a').length") + 1):
        browser.press("Tab", 9)
    assert browser.value("getComputedStyle(document.activeElement).outlineStyle") == "solid"
    browser.press("Enter", 13, "\r")
    browser.press("Tab", 9)
    assert "2026-03-02" in browser.value("document.activeElement.innerText")


def test_no_history_gives_advice_and_no_chart(project, tmp_path):
    project.morph("dashboard", "--out", out := tmp_path / "new" / "page.html")
    assert "git fetch origin morph-ledger" in out.read_text()
    assert "<svg" not in out.read_text()
