"""The page in a real browser, against the real command."""

import csv
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

import weaklabel
from weaklabel.lexicon.files.entries import read_entries

expect.set_options(timeout=30_000)
SLOW = 300_000
_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_CHARACTER_BOX = """([node, wanted]) => {
  const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT), range = new Range();
  while (!walker.nextNode().data.includes(wanted));
  const at = walker.currentNode.data.indexOf(wanted);
  range.setStart(walker.currentNode, at);
  range.setEnd(walker.currentNode, at + wanted.length);
  return range.getBoundingClientRect().toJSON();
}"""


@pytest.fixture(scope="module")
def browser():
    path = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("No Chromium is installed.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    """Opens an address in a new tab. No tab may have a script error, or ask another server for anything."""
    pages, faults = [], []

    def open_page(address, locale="en-GB", width=1000):
        pages.append(page := browser.new_page(locale=locale, viewport={"width": width, "height": 800}))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda sent: sent.url.startswith(address.partition("?")[0]) or faults.append(sent.url))
        page.goto(address)
        return page

    yield open_page
    for page in pages:
        page.close()
    assert faults == []


def drag(page, sentence, first, last):
    """Select from one character to another with the mouse."""
    left, right = (page.evaluate(_CHARACTER_BOX, [sentence.element_handle(), character]) for character in (first, last))
    page.mouse.move(left["left"] + 1, left["top"] + left["height"] / 2)
    page.mouse.down()
    page.mouse.move(right["right"] - 1, right["top"] + right["height"] / 2, steps=3)
    page.mouse.up()


def press(page, key):
    """Press a key that answers, and wait until the page has drawn what follows."""
    old = page.locator("main section").first.element_handle()
    page.keyboard.press(key)
    old.wait_for_element_state("hidden")


def stored():
    return [entry[:3] for entry in read_entries("answers.tsv")]


def test_names_are_answered_with_keys_and_mouse(serve, visit):
    process, address = serve("--encoder", "missing")
    page = visit(address)
    expect(page.locator("h1")).to_have_text("玉米螟")
    expect(page.locator(".examples")).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("img").count() == 0

    press(page, "2")
    assert stored() == [("玉米螟", "PLANT", "")]
    press(page, "u")
    drag(page, page.locator(".sentence", has_text="🌲"), "亚", "螟")
    expect(page.locator("h1")).to_have_text("亚洲玉米螟")
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator("h1")).to_have_text("𠮷亚洲玉米螟")
    page.keyboard.press("Shift+ArrowRight")
    press(page, "Enter")
    rejected = page.inner_text("h1")
    press(page, "x")
    press(page, "s")
    assert stored() == [("亚洲玉米螟", "PEST", ""), (rejected, "*", "")]

    page.reload()
    expect(page.locator("h1")).to_have_text("小麦")
    expect(visit(address).locator("h1")).to_have_text("小麦")
    page.keyboard.press("l")
    page.keyboard.type("玉米螟")
    press(page, "Enter")
    assert stored()[-1] == ("小麦", "PEST", "玉米螟")

    expect(page.get_by_role("alert")).to_contain_text("the encoder missing", timeout=SLOW)
    process.kill()
    expect(page.get_by_role("alert")).to_contain_text("Your answers are saved")


def test_lists_in_chinese_on_a_narrow_screen(serve, visit):
    page = visit(serve("--encoder", "missing")[1], "zh-CN", 360)
    page.get_by_role("link", name="词表").click()
    page.get_by_role("searchbox").fill("腻虫")
    expect(page.locator(".mentions mark")).to_have_text(["腻虫"])
    page.get_by_role("button", name="害虫").click()
    expect(page.locator("li")).to_contain_text("你的回答")
    page.get_by_role("searchbox").fill("小麦")
    page.get_by_role("button", name="删除").click()
    expect(page.locator("li")).to_contain_text("已拒绝")

    page.get_by_text("新建类型").click()
    page.locator("form input").fill("品种")
    page.locator("form textarea").fill("#1")
    page.get_by_role("button", name="添加").click()
    expect(page.get_by_role("alert")).to_contain_text("#1")
    page.locator("form textarea").fill("郑单958\n先玉335\n")
    page.get_by_role("button", name="添加").click()
    expect(page.get_by_role("button", name="品种")).to_be_visible()
    assert stored() == [("腻虫", "PEST", ""), ("小麦", "*", ""), ("郑单958", "品种", ""), ("先玉335", "品种", "")]
    for view in "names", "lists", "sentences", "progress":
        page.locator(f"nav a[href='#{view}']").click()
        expect(page.locator(f"#{view}-view section").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_sentences_to_the_table(serve, visit, tiny_encoder):
    page = visit(serve("--encoder", tiny_encoder)[1] + "#sentences")
    while "🌲" not in page.inner_text(".sentence"):
        press(page, "s")
    drag(page, page.locator(".sentence"), "亚", "螟")
    page.locator("mark", has_text="玉米").last.click()
    page.keyboard.press("x")
    drag(page, page.locator(".sentence"), "危", "害")
    page.keyboard.press("2")
    page.keyboard.press("ArrowLeft")
    press(page, "Enter")
    (saved,) = weaklabel.read_labelled("answers.test.jsonl")
    assert [(e.start, e.end, e.label) for e in saved.entities] == [(2, 7, "PEST"), (7, 8, "PLANT")]

    page.get_by_role("button", name="Training sentences").click()
    expect(page.get_by_text("The model is unsure")).to_be_visible()
    page.wait_for_selector(".sentence", timeout=SLOW)
    press(page, "a")
    assert len(list(weaklabel.read_labelled("answers.train.jsonl"))) == 1

    page.get_by_role("link", name="Progress").click()
    expect(page.get_by_role("button", name="Download")).to_be_disabled()
    page.get_by_role("button", name="Train").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".jobs")).to_contain_text("Cancelled")
    page.get_by_role("button", name="Train").click()
    expect(page.locator("tr th:first-child")).to_have_text(
        ["Matching alone", "Quick model", "Trained model"], timeout=SLOW
    )
    assert weaklabel.load_model().has_seen([saved]).tolist() == [False]
    with page.expect_download(timeout=SLOW) as download:
        page.get_by_role("button", name="Download").click()
    rows = csv.DictReader(Path(download.value.path()).read_text("utf-8-sig").splitlines())
    assert any("蚜虫" in row["text"] for row in rows)
