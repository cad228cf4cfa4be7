import json
import time
from functools import partial
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from weaklabel import UserError
from weaklabel.reviewing.background import Job
from weaklabel.reviewing.worker import Worker


def call(address, path, body=None, **headers):
    parts = urlsplit(address)
    connection = HTTPConnection(parts.hostname, parts.port, timeout=60)
    token = {"X-Token": parts.query.removeprefix("token=")}
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), token | headers)
    with connection.getresponse() as response:
        result = response.status, response.read().decode()
    connection.close()
    return result


def first_question(address):
    while (reply := call(address, "/api/question"))[0] == 503:
        time.sleep(0.05)
    return json.loads(reply[1])["question"]


def test_only_the_printed_address_is_let_in(serve):
    _, address = serve("--encoder", "missing")
    assert urlsplit(address).hostname == "127.0.0.1"
    answer = {"question": first_question(address), "verdict": "reject"}
    strangers = [{"X-Token": ""}, {"X-Token": "é"}, {"Host": "example.test"}, {"Host": "localhost.example.test"}]
    strangers += [{"Origin": origin} for origin in ("http://example.test", "null", "http://127.0.0.1:1")]
    for headers in strangers:
        for path, body in ("/", None), ("/api/question", None), ("/api/table", None), ("/api/answer", answer):
            assert call(address, path, body, **headers)[0] == 403
    assert call(address, "/static/../server.py")[0] == 404
    assert call(address, "/api/answer", {"verdict": "maybe"})[0] == 400
    assert not Path("answers.tsv").exists()
    assert call(address, "/api/answer", answer, Origin=address.partition("/?")[0])[0] == 200


def test_an_answer_survives_a_kill(serve):
    process, address = serve("--encoder", "missing", "--answers", "mine.csv")
    call(address, "/api/answer", {"question": (question := first_question(address)), "verdict": "accept"})
    process.kill()
    _, address = serve("--encoder", "missing")
    assert first_question(address) != question
    assert question["term"] in Path("mine.csv").read_text("utf-8")


def test_mistakes_get_a_message(serve, cli):
    _, address = serve("--encoder", "missing")
    assert "--port 0" in cli("review", "--no-browser", "--port", urlsplit(address).port, fails=True).err
    assert "weaklabel annotate" in cli("review", "other.parquet", fails=True).err
    assert "left alone" in cli("review", "--answers", "terms.tsv", fails=True).err


def test_a_worker_returns_results_and_errors():
    worker = Worker()
    assert worker.call(divmod, 7, 2) == (3, 1)
    with pytest.raises(UserError, match="ZeroDivisionError"):
        worker.call(divmod, 7, 0)
    worker.close()


def test_a_job_can_be_cancelled():
    job = Job(partial(time.sleep, 600))
    job.start()
    assert job.status()["state"] == "running"
    job.cancel()
    assert job.status()["state"] == "cancelled"
