import shlex
from pathlib import Path


def test_the_printed_command_reads_the_corpus_in_the_same_way(cli, sample_model):
    Path("c.txt").write_text("pulgón\nmaíz\n\nrice", "cp850")
    options = "--encoding", "cp850", "--unit", "paragraph"
    command = cli("suggest", "c.txt", "--model", sample_model, *options).err.strip().split("\n")[-1]
    cli(*shlex.split(command)[1:])
    assert [record["text"] for record in cli("export").records()] == ["pulgón maíz", "rice"]
