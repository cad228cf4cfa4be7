"""A real Ray cluster, on loopback and with usage reporting off."""

import os
import socket
from pathlib import Path

import pytest

import weaklabel
from weaklabel.lattice.annotator import Annotator
from weaklabel.lattice.store import LatticeFile
from weaklabel.model.storage import save_model
from weaklabel.runtime.ray_cluster import connection


def rows(path):
    return [row for batch in LatticeFile(path).batches() for row in batch.to_pylist()]


def test_ray_gives_the_local_rows_although_a_worker_dies(cli, sample, sample_lattices, tiny_model, monkeypatch):
    save_model(tiny_model, "model")
    notes = Path("notes").resolve()
    notes.mkdir()

    class Mortal(Annotator):
        """The first to reach its third batch takes its process down."""

        def __init__(self, labeller):
            super().__init__(labeller)
            self.batches = 0
            (notes / f"loaded-{os.getpid()}").touch(exist_ok=False)

        def __call__(self, batch):
            self.batches += 1
            if self.batches == 3 and not (notes / "died").exists():
                (notes / "died").touch()
                os._exit(1)
            return super().__call__(batch)

    monkeypatch.setattr("weaklabel.api.annotate.Annotator", Mortal)
    monkeypatch.setattr("weaklabel.runtime.ray_cluster._BATCHES_PER_WORKER", 4)
    with connection(cores=2) as ray:
        assert [node["NodeManagerAddress"] for node in ray.nodes()] == ["127.0.0.1"]
        assert "dashboard" not in ray._private.worker._global_node.all_processes
        cli("annotate", sample / "corpus.txt", "-o", "out", "--shard-size", 1000, "--engine", "ray")
        assert (notes / "died").exists()
        assert len(LatticeFile("out").files) > 8
        assert rows("out") == rows(sample_lattices)

        found = list(weaklabel.predict(sample / "new.txt", "model", engine="ray"))
        assert found == list(weaklabel.predict(sample / "new.txt", "model", device="cpu"))
        with pytest.raises(weaklabel.UserError, match="not available"):
            list(weaklabel.predict(sample / "new.txt", "model", engine="ray", device="abacus"))


def test_an_address_where_nothing_listens(cli, sample):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in f"127.0.0.1:{closed.getsockname()[1]}", "no-port":
            result = cli("annotate", sample / "new.txt", "--engine", "ray", "--address", address, fails=True)
            assert "Ray could not be reached" in result.err
