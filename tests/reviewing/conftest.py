import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import weaklabel
from weaklabel.reviewing.session import ReviewSession

LINES = [
    "🌲𠮷亚洲玉米螟危害玉米。",
    "亚洲玉米螟和蚜虫都要防治。",
    "玉米螟<img src=x onerror=alert(1)>一年三代。",
    "小麦上有蚜虫，也有腻虫。",
    "玉米螟在秸秆里越冬。",
    "郑单958是玉米品种。",
    "先玉335的抗性较好。",
]


@pytest.fixture
def folder(cli):
    """The current folder, after `annotate` on a few lines."""
    Path("corpus.txt").write_text("\n".join(LINES), "utf-8")
    Path("terms.tsv").write_text("玉米螟\tPEST\n蚜虫\tPEST\n玉米\tPLANT\n小麦\tPLANT\n", "utf-8")
    weaklabel.annotate("corpus.txt", "terms.tsv", rules="none")
    return Path.cwd()


@pytest.fixture
def session(folder):
    return ReviewSession("lattices.parquet", "answers.tsv")


@pytest.fixture
def serve(folder):
    """Starts `weaklabel review`, and returns its process and the address that it prints."""
    processes = []

    def start(*options):
        command = [sys.executable, "-m", "weaklabel", "review", "--no-browser", "--port", "0", *map(str, options)]
        environment = os.environ | {"HF_HUB_OFFLINE": "1", "PYTHONPATH": str(Path(weaklabel.__file__).parents[1])}
        processes.append(process := subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment))
        return process, process.stdout.readline().strip()

    yield start
    for process in processes:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=60)
