from pathlib import Path


def test_each_kind_of_finding(cli):
    Path("plants.txt").write_text("水稻\n松\n发展\n芸薹\n蕓薹\n菟丝子\n油松（短叶松）\n了\tO\n", "utf-8")
    Path("pests.txt").write_text("褐飞虱\n菟丝子\n", "utf-8")
    findings = cli("dict", "check", "plants.txt", "--dict", "pests.txt", "--json").json()
    assert [(row["kind"], row["term"], row["line"]) for row in findings] == [
        ("type conflict", "菟丝子", 6),
        ("collision", "芸薹", 4),
        ("single character", "松", 2),
        ("everyday word", "发展", 3),
        ("raw line", "油松（短叶松）", 7),
    ]
    assert "PEST in pests.txt, line 2" in cli("dict", "check", "plants.txt", "pests.txt").out
    assert cli("dict", "check", "pests.txt").out == "Nothing doubtful was found.\n"
