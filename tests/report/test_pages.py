import html
import inspect
import json
import os
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import weaklabel
from weaklabel import Corpus, Document, Entity
from weaklabel.report.charts import Bar, bar_chart, line_chart
from weaklabel.report.training_page import write_training_report

MARKUP = '<img src=x onerror="alert(1)">'
SVG = "{http://www.w3.org/2000/svg}"


def test_a_document_renders_with_its_text_escaped():
    shown = Document("d", "a<b>蚜虫&", (Entity(4, 6, "<I>", "蚜虫", 0.5, '"蚜"'),))._repr_html_()
    assert re.search(
        r"a&lt;b&gt;<mark [^>]*title=\"&quot;蚜&quot; 0.50\">蚜虫<small>&lt;I&gt;</small></mark>&amp;<", shown
    )


def test_a_saved_chart_is_svg_with_bars_in_proportion(tmp_path):
    bar_chart("A & B", [Bar("<蚜\x01虫>", 4, "4"), Bar("长" * 99, 1, "1")]).save(tmp_path / "chart.svg")
    root = ElementTree.parse(tmp_path / "chart.svg").getroot()
    assert [text.text for text in root.iter(f"{SVG}text")] == ["A & B", "<蚜 虫>", "4", "长" * 13 + "…", "1"]
    long, short = (float(bar.get("width")) for bar in root.find(f"{SVG}g").iter(f"{SVG}rect"))
    assert long == pytest.approx(4 * short, abs=0.3)


@pytest.mark.parametrize(("values", "points"), [([3, 1, -1], 3), ([0], 1), ([1, float("nan")], 1), ([], 0)])
def test_a_curve_stays_inside_its_chart(values, points):
    chart = line_chart("Loss", values, "Step")
    heights = [float(point.get("cy")) for point in ElementTree.fromstring(chart.to_svg()).iter(f"{SVG}circle")]
    assert len(heights) == points
    assert heights == sorted(heights)
    assert all(0 < height < chart.height for height in heights)


def test_train_leaves_a_report_with_each_curve(sample_model):
    curves = weaklabel.load_model(sample_model, "cpu").record["curves"]
    assert (sample_model / "report.html").read_text(encoding="utf-8").count("<polyline") == len(curves) > 0
    assert "encoder" in inspect.signature(weaklabel.train).parameters


def test_training_report_lists_new_names(matching):
    names = [
        {"name": name, "type": "PEST", "count": n, "confidence": 0.75} for n, name in enumerate([MARKUP, "朱红蛾"])
    ]
    page = weaklabel.training_report(replace(matching, record={"new_names": names, "curves": {"Round 1": [2, 1]}}))
    shown = page._repr_html_()
    assert list(page.charts()) == ["Most frequent new names", "Round 1"]
    assert shown.index("<td>朱红蛾") < shown.index("<td>&lt;img")
    assert "75.0%" in shown
    assert "<img" not in shown


def test_a_report_that_cannot_be_written_does_not_fail_training(matching, tmp_path, caplog):
    (tmp_path / "report.html").mkdir()
    write_training_report(matching, tmp_path)
    assert "The model is whole" in caplog.text


@pytest.fixture
def pages(matching, tmp_path):
    """A coverage page and a page of predictions, with markup in every place where a user's text can go."""
    (words := tmp_path / "a&b.tsv").write_text(f"{MARKUP}\t<I>\n水稻\tPLANT\n<p>未用\tPLANT", encoding="utf-8")
    text = f"水稻{MARKUP}</div><script>document.body.remove()</script><b>&"
    corpus = Corpus((), keep=["note"], table={"id": [MARKUP], "text": [text], "note": [MARKUP]})
    gold = [Document(MARKUP, text, (Entity(0, 2, "PLANT", "水稻"), Entity(2, 10, "<I>", text[2:10])))]
    weaklabel.coverage(corpus, words, gold=gold, html=tmp_path / "coverage.html")
    weaklabel.write_predictions(corpus, matching, tmp_path / "predictions.html")
    return [tmp_path / "coverage.html", tmp_path / "predictions.html"]


def test_pages_escape_text_and_name_no_other_file(pages):
    for page in pages:
        source = page.read_text(encoding="utf-8")
        assert not re.search(r'<(img|script|link|b>|I>)|https?:|url\(|href="(?!data:)', source)
        assert MARKUP in html.unescape(source)


_BROWSERS = ("chromium", "chromium-browser", "google-chrome", "chrome", "msedge")
_FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
# The pages allow no script, so another page opens them in frames and writes down what the browser made of them.
_INSPECTOR = """<meta charset="utf-8"><body><script>
onload = () => document.body.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(frame => {
  const page = frame.contentDocument, all = selector => [...page.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect(), chart = element => box(element.closest("svg"));
  return {
    marks: all("mark").map(mark => mark.firstChild.textContent),
    injected: all("img, script, b").length,
    bars: all("svg rect").filter(bar => box(bar).width > 20).length,
    clipped: all("svg text").filter(t => box(t).left < chart(t).left || box(t).right > chart(t).right).length,
    overflow: page.documentElement.scrollWidth > frame.clientWidth,
    summaryFirst: box(all("dl")[0]).top < box(all(".wl-group")[0]).top,
  };
}));
</script>"""


def test_pages_in_a_browser(pages, tmp_path):
    if not (browser := next(filter(None, map(shutil.which, _BROWSERS)), None)):
        pytest.skip("no Chromium or Chrome is on the PATH")
    frames = [f'<iframe src="{page.name}" width="{width}"></iframe>' for page in pages for width in (1200, 400)]
    (inspector := tmp_path / "inspector.html").write_text(_INSPECTOR + "".join(frames), encoding="utf-8")
    flags = [*_FLAGS.split(), "--disable-component-update", "--allow-file-access-from-files", "--dump-dom"]
    flags += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    command = [browser, *flags, f"--user-data-dir={tmp_path / 'profile'}", inspector.as_uri()]
    dump = subprocess.run(command, capture_output=True, check=True, timeout=120, encoding="utf-8").stdout
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", dump, re.DOTALL)[1]))
    assert [view.pop("marks")[:2] for view in seen] == [["水稻", MARKUP]] * 2 + [["水稻", "<b>&"]] * 2
    assert all(view.pop("bars") >= 4 for view in seen)
    assert seen == [{"injected": 0, "clipped": 0, "overflow": False, "summaryFirst": True}] * 4


def test_no_two_types_share_a_colour():
    entities = tuple(weaklabel.Entity(n, n + 1, f"T{n % 40}", "松") for n in range(80))
    colours = re.findall("background:(#[0-9a-f]{8})", weaklabel.Document("", "松" * 80, entities).to_html())
    assert len(set(colours)) == 40 and colours[:40] == colours[40:]


def test_a_page_does_not_depend_on_the_pages_before_it():
    def page(*types):
        gold = [
            weaklabel.Document("", "松" * 40, tuple(weaklabel.Entity(n, n + 1, t, "松") for n, t in enumerate(types)))
        ]
        return weaklabel.evaluate(gold, predictions=gold)._repr_html_() + gold[0].to_html()

    def colours(html):
        return set(re.findall("background:(#[0-9a-f]{6})", html.partition("</style>")[2]))

    # These two would take the same colour.
    assert colours(page("DISEASE")) == colours(page("CHEMICAL"))
    both = page("CHEMICAL", "DISEASE")
    assert len(colours(both)) == 2 and all(f'fill="{colour}"' in both for colour in colours(both))
