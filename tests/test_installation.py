"""Away from the checkout and from a UTF-8 locale."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

CHECKOUT = Path(__file__).parents[1]

COMMANDS = """
import locale, sys, weaklabel
from weaklabel.cli.main import main

if __name__ == "__main__":
    print(weaklabel.__file__, locale.getencoding(), file=sys.stderr)
    for command in sys.argv[1:]:
        try:
            main(command.split())
        except SystemExit as stop:
            assert not stop.code, command
"""


def run(commands, encoding="utf-8", **variables):
    """Several commands in one new process. Its standard error starts with the package's path and the encoding."""
    arguments = [sys.executable, "-c", COMMANDS, *(command.encode(encoding) for command in commands)]
    done = subprocess.run(arguments, env=os.environ | variables, capture_output=True)
    assert done.returncode == 0, done.stderr.decode(encoding, "replace")
    return done.stdout.decode("utf-8"), done.stderr.decode(encoding)


@pytest.mark.skipif(sys.platform == "win32", reason="passes arguments as bytes")
def test_the_wheel_holds_all_that_the_checkout_reads(cli, tmp_path):
    [wheel] = WheelBuilder(str(CHECKOUT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall("site")
    for folder, place in ("weaklabel", ""), ("dictionaries", "weaklabel/bundled"), ("pipelines", "weaklabel/bundled"):
        files = [path for path in (CHECKOUT / folder).rglob("*.*") if "__pycache__" not in path.parts]
        assert [path for path in files if not Path("site", place, path.relative_to(CHECKOUT)).exists()] == []

    corpus = "site/weaklabel/bundled/pipelines/sample/corpus.txt"
    commands = [f"annotate {corpus} --rules builtin:products", "export"]
    output, errors = run(commands, PYTHONPATH=str(tmp_path / "site"))
    assert errors.startswith(str(tmp_path / "site"))
    assert output == "".join(cli(*command.split()).out for command in commands)


def test_a_gbk_locale_with_spawned_workers_gives_the_same_results(cli, tmp_path, sample_model):
    command = ["localedef", "--force", "--quiet", "-f", "GBK", "-i", "POSIX", tmp_path / "zh_CN.GBK"]
    if shutil.which("localedef"):
        subprocess.run(command, capture_output=True)
    if not Path("zh_CN.GBK/LC_CTYPE").exists():
        pytest.skip("a GBK locale cannot be built here")
    for encoding in "gbk", "utf-8":
        Path(os.fsdecode("语料.txt".encode(encoding))).write_text("🌲用𫫇霉灵防治馬尾松毛蟲。\n油松", encoding="utf-8")
        Path(os.fsdecode("树种.csv".encode(encoding))).write_text("名称\n油松\n", encoding="gbk")
    shutil.copytree(sample_model, "model")
    commands = [
        "annotate 语料.txt --dict builtin:all --dict 树=树种.csv --workers 2",
        "export --format label-studio -o tasks.json",
        "import tasks.json --partial -o imported.parquet",
        "export imported.parquet --format conll",
        "normalize 语料.txt",
        "predict 语料.txt",
        "predict 语料.txt -o names.csv",
        "coverage 语料.txt --html coverage.html",
    ]
    names = ["tasks.json", "tasks.config.xml", "names.csv", "coverage.html"]
    output, errors = run(commands, "gbk", LOCPATH=str(tmp_path), LC_ALL="zh_CN.GBK", PYTHONUTF8="0")
    written = [Path(name).read_bytes() for name in names]
    assert errors.split("\n")[0].endswith(" GBK") and "树种.csv" in errors
    assert output == "".join(cli(*command.split()).out for command in commands)
    assert written == [Path(name).read_bytes() for name in names]
