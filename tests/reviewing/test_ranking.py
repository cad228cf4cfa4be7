from weaklabel.training.answer_sheet import DOUBTED, NEW, POSSIBLE, Candidate, most_useful_first

CANDIDATES = [
    Candidate("sure", "A", 10, 0.95, NEW),
    Candidate("rare", "A", 2, 0.5, NEW),
    Candidate("near miss", "A", 20, 0.5, POSSIBLE),
    Candidate("unsure", "A", 10, 0.5, NEW),
    Candidate("listed", "A", 10, 0.0, DOUBTED),
]


def order(verdicts=()):
    return [candidate.term for candidate in most_useful_first(CANDIDATES, verdicts)]


def test_frequent_and_unsure_names_come_first():
    assert order() == ["unsure", "near miss", "listed", "sure", "rare"]


def test_questions_that_change_nothing_sink_and_others_rise():
    assert order([(POSSIBLE, 0.5, False)] * 20 + [(DOUBTED, 0.0, False)] * 9) == [
        "listed",
        "unsure",
        "sure",
        "rare",
        "near miss",
    ]
