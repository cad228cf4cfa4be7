"""How other commands find the answers of a review, with no option."""

from pathlib import Path

from weaklabel.errors import UserError
from weaklabel.io.outputs import PathLike, text_output
from weaklabel.progress import log
from weaklabel.reviewing.answers import AnswerFiles, Answers

DEFAULT_ANSWERS = "answers.tsv"
_LINK = "answers.link"
"""Holds the name of the answers, if `review --answers` gave them another."""


def answer_files(place: PathLike | None) -> AnswerFiles | None:
    """The answers in a file, or those that a review left in a folder, if any."""
    if place is None:
        return None
    if not Path(place).is_dir():
        if not Path(place).exists():
            raise UserError("no such file of answers. Check the name.", place)
        return AnswerFiles(place)
    files = AnswerFiles(usual_path(place))
    if not files.path.exists() and Path(place, _LINK).is_file():
        log.warning("%s names %s, which is missing. Correct that name, or delete the link.", _LINK, files.path)
    return files if files.holds_answers() else None


def use_answers(place: PathLike | None) -> Answers | None:
    """Read the answers that `answer_files` finds, and say that they are used."""
    if not (files := answer_files(place)):
        return None
    answers = files.read()
    counts = len(answers.names.terms), len(answers.train), len(answers.test)
    log.info("Using the review's answers in %s. Names: %d. Sentences: %d to train on, %d to test.", files.path, *counts)
    return answers


def usual_path(folder: PathLike = ".") -> Path:
    """Where the reviews that are run in a folder keep their answers."""
    link = Path(folder, _LINK)
    return Path(folder, link.read_text("utf-8-sig").strip() if link.is_file() else DEFAULT_ANSWERS)


def remember(answers: Path) -> None:
    """Make this the `usual_path` of the current folder."""
    if answers.resolve() == Path(DEFAULT_ANSWERS).resolve():
        Path(_LINK).unlink(missing_ok=True)
    elif answers.resolve() != usual_path().resolve():
        with text_output(_LINK) as file:
            file.write(f"{answers}\n")
        log.info("Commands that are run in this folder find these answers through %s.", _LINK)
