import pytest

from weaklabel.training.suggestions import Suggestion


@pytest.mark.parametrize(
    ("count", "confidence", "reason", "keep"),
    [(3, 0.8, "new", "yes"), (2, 0.99, "new", "?"), (9, 0.11, "new", "?"), (9, 0.9, "doubted", "?")],
)
def test_only_sure_new_names_are_preset_to_yes(count, confidence, reason, keep):
    assert Suggestion("菜青虫", "PEST", count, confidence, reason, "防治菜青虫").row()[2] == keep
