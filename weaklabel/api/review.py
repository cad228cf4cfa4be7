"""`review`: a local page that improves the labels by asking about names and sentences."""

import logging
import secrets
import tempfile
import threading
import webbrowser
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path

import waitress

from weaklabel.errors import UserError
from weaklabel.formats.jsonl import json_line
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.lattice.documents import DOCUMENT_COLUMNS, to_documents
from weaklabel.lattice.store import DEFAULT_LATTICES, LatticeFile
from weaklabel.progress import log
from weaklabel.reviewing.answers import AnswerFiles
from weaklabel.reviewing.background import Job, Refitter
from weaklabel.reviewing.finding import remember, usual_path
from weaklabel.reviewing.server import LOOPBACK, create_app


def review(
    lattices: PathLike = DEFAULT_LATTICES,
    model: PathLike = "model",
    answers: PathLike | None = None,
    *,
    port: int = 0,
    browser: bool = True,
    encoder: PathLike | None = None,
    device: str | None = None,
) -> None:
    """Print the page's address, and serve it until Ctrl-C. Port 0 is any free one.

    `model` is the folder that the page scores, trains into and makes the table with. `answers` is `answers.tsv`, or
    the file that the last review in this folder used.
    """
    lattices, model, files = LatticeFile(lattices).path, Path(model), AnswerFiles(answers or usual_path())
    encoder, token = str(encoder) if encoder else None, secrets.token_urlsafe(24)
    files.read()
    with ExitStack() as stack:
        table = Path(stack.enter_context(tempfile.TemporaryDirectory()), "entities.csv")
        refitter = Refitter(lattices, files.path, model, encoder, device)
        stack.callback(refitter.close)
        jobs = {
            "train": Job(partial(_train, lattices, model, files.path, encoder, device), refitter.again),
            "table": Job(partial(_write_table, lattices, model, files.path, table, device)),
        }
        for job in jobs.values():
            stack.callback(job.cancel)
        try:
            server = waitress.create_server(create_app(token, refitter, jobs, model, table), host=LOOPBACK, port=port)
        except (OSError, ValueError) as error:
            raise UserError(f"port {port} cannot be used. Choose another, or pass --port 0 for a free one.") from error
        stack.callback(server.close)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        remember(files.path)
        address = f"http://{LOOPBACK}:{server.effective_port}/?token={token}"
        log.info("Each answer is saved to %s at once. Press Ctrl-C to stop. The page is at:", files.path)
        print(address, flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()  # Some browsers block.
        with suppress(KeyboardInterrupt):
            server.run()


def _train(lattices: Path, model: Path, answers: Path, encoder: str | None, device: str | None) -> None:
    from weaklabel.api.train import train

    train(lattices, model, encoder=encoder, device=device, answers=answers if answers.exists() else None)


def _write_table(lattices: Path, model: Path, answers: Path, table: Path, device: str | None) -> None:
    """The entities in the lattices' own text."""
    from weaklabel.api.write_predictions import write_predictions

    with text_output(corpus := table.with_name("corpus.jsonl")) as file:
        for document in to_documents(LatticeFile(lattices).batches(DOCUMENT_COLUMNS)):
            file.write(json_line({"id": document.id, "text": document.text}))
    write_predictions(corpus, model, table, device=device, answers=answers if answers.exists() else None)
