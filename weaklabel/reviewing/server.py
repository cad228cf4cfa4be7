"""The page's HTTP interface. It only translates between JSON and the session, and keeps other web sites out."""

import secrets
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Literal

from flask import Flask, Response, abort, request, send_file
from pydantic import TypeAdapter, ValidationError
from werkzeug.exceptions import HTTPException

from weaklabel.document import Document
from weaklabel.errors import UserError
from weaklabel.highlighting import Palette
from weaklabel.reviewing.background import Job, Refitter
from weaklabel.reviewing.questions import Question
from weaklabel.reviewing.session import ReviewSession

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; base-uri 'none'; frame-ancestors 'none'",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_SEARCH_RESULTS = 30


@dataclass(frozen=True)
class _Answer:
    question: Question
    verdict: Literal["accept", "reject", "skip"]
    type: str | None = None
    term: str | None = None
    alias_of: str = ""


def create_app(token: str, refitter: Refitter, jobs: Mapping[str, Job], model: Path, table: Path) -> Flask:
    """`table` is the file that the job `table` writes."""
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = 2**22
    _guard(app, token)

    def session() -> ReviewSession:
        return refitter.session or abort(503, refitter.error or "the text is still being read.")

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    colours = Palette()  # One for the whole review, so that a new type changes no other type's colour.

    @app.get("/api/status")
    def status() -> dict[str, Any]:
        values: dict[str, Any] = {"busy": refitter.is_busy, "error": refitter.error, "refits": refitter.refits}
        if not (opened := refitter.session):
            return values
        return values | {
            "types": [{"name": name, "colour": colours[name]} for name in opened.types()],
            "counts": opened.counts(),
            "can_undo": opened.can_undo,
            "read": opened.findings.read,
            "coverage": list(opened.findings.coverage.items()),
            "file": opened.files.path.name,
            "has_model": (model / "model.json").exists(),
            "jobs": {name: job.status() for name, job in jobs.items()},
        }

    def with_question(question: Question | None) -> dict[str, Any]:
        return {"question": question and asdict(question), "status": status()}

    @app.get("/api/question")
    def question() -> dict[str, Any]:
        return with_question(session().next_question())

    @app.post("/api/answer")
    def answer() -> dict[str, Any]:
        given = _ANSWER.validate_json(request.data)
        if given.verdict == "accept":
            session().accept(given.question, given.type, given.term, given.alias_of)
        else:
            (session().reject if given.verdict == "reject" else session().skip)(given.question)
        return question()

    @app.post("/api/undo")
    def undo() -> dict[str, Any]:
        return with_question(session().undo() or session().next_question())

    @app.get("/api/search")
    def search() -> dict[str, Any]:
        count, mentions = session().sentences.search(query := request.args["q"], _SEARCH_RESULTS)
        return {"terms": session().terms(query), "count": count, "mentions": list(map(asdict, mentions))}

    @app.post("/api/terms/add/<path:type>")
    def add_terms(type: str) -> dict[str, Any]:
        session().add_terms(_TERMS.validate_json(request.data), type)
        return {"status": status()}

    @app.post("/api/terms/<any(remove, forget):action>")
    def change_term(action: str) -> dict[str, Any]:
        (session().remove_term if action == "remove" else session().forget)(_TEXT.validate_json(request.data))
        return {"status": status()}

    @app.get("/api/sentences/<any(test, train):use>/<any(next, last):which>")
    def sentence(use: str, which: str = "next") -> dict[str, Any]:
        found = session().next_sentence(use) if which == "next" else session().last_sentence(use)
        return {"sentence": found and asdict(found), "status": status()}

    @app.post("/api/sentences/<any(test, train):use>/<any(save, skip):action>")
    def answer_sentence(use: str, action: str) -> dict[str, Any]:
        given = _SENTENCE.validate_json(request.data)
        if action == "save":
            session().save_sentence(use, given)
        else:
            session().pass_sentence(given.text)
        return sentence(use)

    @app.get("/api/scores")
    def scores() -> dict[str, Any]:
        return {"scores": session().scores()}

    @app.post("/api/refit")
    def refit() -> dict[str, Any]:
        refitter.again()
        return {}

    @app.post("/api/jobs/<any(train, table):name>/<any(start, cancel):action>")
    def control(name: str, action: str) -> dict[str, Any]:
        (jobs[name].start if action == "start" else jobs[name].cancel)()
        return {"status": status()}

    @app.get("/api/table")
    def download() -> Response:
        return send_file(table, "text/csv", as_attachment=True) if table.exists() else abort(404)

    return app


_ANSWER, _SENTENCE = TypeAdapter(_Answer), TypeAdapter(Document)
_TERMS, _TEXT = TypeAdapter(list[str]), TypeAdapter(str)


def _guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        # Another site can reach this port from the user's browser: by a form, or under its own name (DNS rebinding).
        host = request.headers.get("Host", "").lower()
        if host.partition(":")[0] not in (LOOPBACK, "localhost"):
            abort(403, "this page is only served to its own machine.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "other sites may not use this page.")
        given = request.headers.get("X-Token") or request.args.get("token", "")
        # Scripts and styles are the same for everyone.
        if request.endpoint != "static" and not secrets.compare_digest(given.encode(), token.encode()):
            abort(403, "open the whole address that `weaklabel review` printed. 请打开命令行中显示的完整地址。")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint == "static" and request.path.endswith(".js"):  # Windows may list scripts as plain text.
            response.mimetype = "text/javascript"
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return Response(error.description, error.code, mimetype="text/plain")

    @app.errorhandler(UserError)
    @app.errorhandler(ValidationError)
    def mistaken(error: Exception) -> Response:
        return Response(str(error), 400, mimetype="text/plain")
