"""Real signals and a full disk leave the previous result whole, and nothing half-written."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pytest

import weaklabel
from weaklabel import UserError
from weaklabel.io.outputs import atomic_file
from weaklabel.lattice.store import LatticeFile
from weaklabel.model.storage import save_model
from weaklabel.training.run import TrainingRun

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and resource limits")


def contents(folder="."):
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def start(*arguments):
    """Ctrl-C works in the child even if the test run was started with it ignored."""
    pipes = dict.fromkeys(["stdin", "stderr"], subprocess.PIPE)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        return subprocess.Popen([sys.executable, *map(str, arguments)], start_new_session=True, **pipes)
    finally:
        signal.signal(signal.SIGINT, previous)


@contextmanager
def disk_full_after(size):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@posix
@pytest.mark.parametrize(("name", "workers"), [("SIGINT", 2), ("SIGTERM", 1), ("SIGKILL", 2)])
def test_a_signal_in_the_middle_of_annotate(cli, name, workers):
    Path("plants.txt").write_text("油松", encoding="utf-8")
    cli("annotate", "plants.txt", "--dict", "plants.txt")
    before = contents()
    run = start("-m", "weaklabel", "annotate", "-", "--dict", "plants.txt", "--workers", workers)
    while not any(path.stat().st_size > 10_000 for path in Path().glob(".*.partial")):
        run.stdin.write(("油松" + "x" * 400 + "\n").encode() * 1000)
    # A terminal sends Ctrl-C to the workers too.
    (os.killpg if name == "SIGINT" else os.kill)(run.pid, getattr(signal, name))
    # This returns only once no worker is left to hold standard error open.
    _, errors = run.communicate(timeout=120)
    assert run.returncode != 0 and b"Traceback" not in errors
    if name == "SIGKILL":
        assert contents().items() > before.items()
        cli("annotate", "plants.txt", "--dict", "plants.txt")
    assert contents() == before


def test_tidying_spares_what_is_still_being_written(tmp_path):
    with atomic_file(tmp_path / "out") as first:
        first.write_text("first")
        with atomic_file(tmp_path / "out") as second:
            second.write_text("second")
    assert contents(tmp_path) == {"out": b"first"}


@posix
@pytest.mark.parametrize("job", ["annotate", "import", "jsonl", "label-studio", "predict"])
def test_a_full_disk_keeps_the_previous_file(tmp_path, sample, sample_lattices, sample_model, job):
    output = tmp_path / "out"
    output.touch()
    run = {
        "annotate": lambda: weaklabel.annotate(sample / "corpus.txt", output=output),
        "import": lambda: weaklabel.import_labels(sample / "gold.jsonl", output, complete=True),
        "predict": lambda: weaklabel.write_predictions(sample / "corpus.txt", sample_model, output),
    }.get(job, lambda: weaklabel.export(sample_lattices, output, format=job))
    run()
    before = contents(tmp_path)
    with pytest.raises(UserError, match="out: cannot be written"), disk_full_after(output.stat().st_size - 10):
        run()
    assert contents(tmp_path) == before


def changed(folder):
    model = weaklabel.load_model(folder, "cpu")
    return replace(model, seen=model.seen[1:])


@posix
@pytest.mark.parametrize("name", ["old", "empty", "new"])
@pytest.mark.parametrize("failing", ["model.json", "weights-*"])
def test_a_full_disk_keeps_the_previous_model(tmp_path, sample_model, name, failing):
    shutil.copytree(sample_model, tmp_path / "old")
    (tmp_path / "empty").mkdir()
    before, model = contents(tmp_path), changed(sample_model)
    size = next(sample_model.glob(failing)).stat().st_size - 1000
    with pytest.raises(UserError, match="cannot be written") as caught, disk_full_after(size):
        save_model(model, tmp_path / name)
    assert contents(tmp_path) == before
    assert Path(caught.value.path).name == name


KILLED_WHILE_SAVING = """
import os, signal, sys, dataclasses, weaklabel
from weaklabel.model.storage import save_model

model = weaklabel.load_model(sys.argv[1], "cpu")
model = dataclasses.replace(model, seen=model.seen[1:])
for folder in sys.argv[2:]:
    if not os.fork():
        steps = iter(range(int(folder[-1])))
        def kill(event, arguments):
            if event == "os.rename" and next(steps, None) is None:
                os.kill(os.getpid(), signal.SIGKILL)
        sys.addaudithook(kill)
        save_model(model, folder)
        os._exit(0)
    assert os.wait()[1] == signal.SIGKILL
"""


@posix
def test_kill_at_each_step_of_saving_a_model(tmp_path, sample_model, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # Thread pools do not survive a fork.
    # The digit says how many renames succeed.
    folders = [tmp_path / name / name for name in ("old0", "old1", "empty1", "new0", "new1", "new2")]
    for folder in folders:
        if "old" in folder.name:
            shutil.copytree(sample_model, folder)
        elif "empty" in folder.name:
            folder.mkdir(parents=True)
    subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, sample_model, *folders], check=True)

    model = weaklabel.load_model(sample_model, "cpu")
    for folder in folders:
        if "old" in folder.name:
            assert contents(folder).items() > contents(sample_model).items()
        else:
            assert folder.exists() == ("empty" in folder.name) and not (folder / "model.json").exists()
        save_model(model, folder)
        assert list(folder.parent.iterdir()) == [folder]
        assert contents(folder).keys() <= contents(sample_model).keys()
        assert len(weaklabel.load_model(folder, "cpu").seen) == len(model.seen)


@pytest.mark.parametrize("name", ["notes.txt", "model.json", "model.json/inner"])
def test_what_is_not_a_model_is_never_overwritten(cli, sample_lattices, name):
    Path("model", name).parent.mkdir(parents=True)
    Path("model", name).write_text('{"format": "other"}')
    before = contents()
    for output in "model", f"model/{name}", ".":
        assert (
            "not a weaklabel model"
            in cli("train", sample_lattices, "--encoder", "bilstm", "-o", output, fails=True).err
        )
    assert contents() == before


def test_saving_over_a_model_spares_other_files(tmp_path, sample_model):
    shutil.copytree(sample_model, tmp_path / "model")
    (tmp_path / "model" / "weights-of-my-other-run.safetensors").write_text("mine")
    save_model(changed(sample_model), tmp_path / "model")
    assert len(list(tmp_path.glob("model/weights-*"))) == 2
    assert len(weaklabel.load_model(tmp_path / "model").seen) == len(changed(sample_model).seen)


KILLED_AFTER_A_STAGE = """
import os, signal, sys
from weaklabel.cli.main import main
from weaklabel.training.run import TrainingRun

stage = TrainingRun.stage
TrainingRun.stage = lambda *arguments: (stage(*arguments), os.kill(os.getpid(), signal.SIGKILL))
main(sys.argv[1:])
"""


@pytest.fixture
def few_lattices(cli, sample):
    lines = (sample / "corpus.txt").read_text(encoding="utf-8").split("\n")
    Path("corpus.txt").write_text("\n".join(line[:12] for line in lines[:12]), encoding="utf-8")
    cli("annotate", "corpus.txt", "--dict", "builtin:pests")
    assert LatticeFile().sentences


@posix
@pytest.mark.usefixtures("few_lattices")
def test_killed_training_goes_on_and_gives_the_same_model(cli, tiny_encoder):
    train = ["train", "--encoder", tiny_encoder, "--device", "cpu"]
    assert subprocess.run([sys.executable, "-c", KILLED_AFTER_A_STAGE, *train]).returncode == -signal.SIGKILL
    assert not Path("model").exists()
    assert cli(*train).err.count("finished in an earlier run") == 1
    assert not list(Path().glob(".*"))
    assert "earlier run" not in cli(*train, "-o", "unbroken").err
    assert next(Path("model").glob("weights-*")).read_bytes() == next(Path("unbroken").glob("weights-*")).read_bytes()


@pytest.mark.usefixtures("few_lattices")
def test_stages_of_other_runs_are_not_used_and_do_not_pile_up(cli, monkeypatch):
    stage = TrainingRun.stage

    def interrupted(*arguments):
        stage(*arguments)
        raise KeyboardInterrupt

    monkeypatch.setattr(TrainingRun, "stage", interrupted)
    train = ["train", "--encoder", "bilstm", "--method", "empirical-frozen", "--epochs", 1]
    for more in ["--seed", 1], ["--seed", 2], ["--seed", 2, "--max-length", 99]:
        assert "earlier run" not in cli(*train, *more, fails=True).err
    [stored] = Path().glob(".model.stages/*/*")
    stored.write_bytes(stored.read_bytes()[:100])
    assert "is damaged. Delete the file" in cli(*train, *more, fails=True).err
