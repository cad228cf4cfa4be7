"""The Partial-CRF against the enumeration of every path."""

import re
from collections import Counter
from itertools import pairwise, product
from pathlib import Path

import pytest
import torch
from torch.testing import assert_close

from weaklabel import PartialCRF

BIO = ["O", "B-A", "I-A", "B-B", "I-B"]
BIOES = ["O", "B-A", "I-A", "E-A", "S-A", "S-B", "E-B", "B-B", "I-B"]
LENGTHS = torch.tensor([4, 1, 0, 3, 2])

schemes = pytest.mark.parametrize("tags", [BIO, BIOES], ids=["BIO", "BIOES"])
# From a spread of about 100, plain probabilities underflow.
spreads = pytest.mark.parametrize("spread", [1, 30, 100, 400, 1e4])


def legal_paths(tags, length):
    name = r"S-\w |B-(\w) (I-\2 )*E-\2 " if tags is BIOES else r"B-(\w) (I-\2 )*"
    grammar = re.compile(f"(O |{name})*")
    every = product(range(len(tags)), repeat=length)
    return [path for path in every if grammar.fullmatch("".join(f"{tags[tag]} " for tag in path))]


def enumerated(crf, tags, scores):
    """Every legal path through one sentence's scores, and the score of each."""
    paths = legal_paths(tags, len(scores))
    if not len(scores):
        return paths, scores.new_zeros(1)
    table = torch.tensor(paths)
    framed = torch.nn.functional.pad(table, (1, 1), value=len(tags))
    moves = crf.transitions[framed[:, :-1], framed[:, 1:]].sum(1)
    return paths, scores[torch.arange(len(scores)), table].sum(1) + moves


def entities(tags, path):
    edges = [place for place, tag in enumerate(path) if tags[tag][0] not in "IE"]
    return [(start, end, path[start]) for start, end in pairwise([*edges, len(path)]) if tags[path[start]] != "O"]


def problem(tags, spread=1, lengths=LENGTHS):
    torch.manual_seed(0)
    crf = PartialCRF(tags).double()
    torch.nn.init.normal_(crf.transitions, std=min(spread, 400))
    return crf, (spread * torch.randn(len(lengths), 5, len(tags), dtype=torch.float64)).requires_grad_()


def lattice(emissions):
    allowed = torch.rand(emissions.shape) < 0.6
    allowed[..., 0] = True
    allowed[0, 1:3] = torch.eye(emissions.shape[2], dtype=torch.bool)[[1, 2]]
    allowed[0, 3, :4] = True
    return allowed


@schemes
@spreads
def test_loss_and_gradients(tags, spread):
    crf, emissions = problem(tags, spread)
    allowed, log_weights = lattice(emissions), torch.randn_like(emissions).requires_grad_()
    held = (emissions + log_weights).masked_fill(~allowed, -1e9)
    expected = torch.stack(
        [
            enumerated(crf, tags, emissions[row, :length])[1].logsumexp(0)
            - enumerated(crf, tags, held[row, :length])[1].logsumexp(0)
            for row, length in enumerate(LENGTHS)
        ]
    )
    loss = crf(emissions, LENGTHS, allowed, log_weights)
    assert_close(loss, expected)
    inputs, upstream = (emissions, log_weights, crf.transitions), torch.randn_like(loss)
    assert_close(torch.autograd.grad(loss, inputs, upstream), torch.autograd.grad(expected, inputs, upstream))


@schemes
@spreads
def test_marginals_best_paths_and_span_probabilities(tags, spread):
    crf, emissions = problem(tags, spread)
    marginals, decoded = crf.marginals(emissions, LENGTHS), crf.decode(emissions, LENGTHS)
    spans, probabilities = crf.spans(emissions, LENGTHS)
    expected_spans = {}
    for row, length in enumerate(LENGTHS.tolist()):
        paths, scores = enumerated(crf, tags, emissions[row, :length])
        expected, chances = torch.zeros_like(marginals[row]), Counter()
        for path, chance in zip(paths, scores.softmax(0).tolist(), strict=True):
            expected[range(length), list(path)] += chance
            chances.update(dict.fromkeys(entities(tags, path), chance))
        best = paths[scores.argmax()]
        assert_close(marginals[row], expected)
        assert decoded[row].tolist() == [*best, *[0] * (5 - length)]
        expected_spans |= {(row, *span): chances[span] for span in entities(tags, best)}
    assert list(map(tuple, spans.tolist())) == list(expected_spans) != []
    assert probabilities.tolist() == pytest.approx(list(expected_spans.values()))


def test_log_partition_and_its_gradient():
    crf, emissions = problem(BIO)
    rows = [enumerated(crf, BIO, emissions[row, :length])[1].logsumexp(0) for row, length in enumerate(LENGTHS)]
    log_z, expected, inputs = crf.log_partition(emissions, LENGTHS), torch.stack(rows), (emissions, crf.transitions)
    assert_close(log_z, expected)
    assert_close(torch.autograd.grad(log_z.sum(), inputs), torch.autograd.grad(expected.sum(), inputs))


def test_two_readings_that_each_lose_a_thousand_points_somewhere_share_the_probability():
    emissions = torch.full((1, 2, 5), -torch.inf)
    emissions[0, 0, [1, 3]], emissions[0, 1, [2, 4]] = torch.tensor([0.0, -1000]), torch.tensor([-1000, 0.0])
    crf, lengths = PartialCRF(BIO), torch.tensor([2])
    assert crf.marginals(emissions, lengths)[0].tolist() == [[0, 0.5, 0, 0.5, 0], [0, 0, 0.5, 0, 0.5]]
    assert crf.spans(emissions, lengths)[1].tolist() == pytest.approx([0.5])


def test_a_sentence_depends_on_neither_padding_nor_its_batch():
    lengths = torch.arange(150) % 6
    crf, emissions = problem(BIO, lengths=lengths)
    allowed = torch.rand(emissions.shape) < 0.6
    allowed[..., 0] = True
    padding = torch.arange(5) >= lengths[:, None]
    padded = emissions.detach().masked_fill(padding[..., None], torch.nan).requires_grad_()
    together = crf(padded, lengths, allowed & ~padding[..., None])
    alone = torch.cat([crf(emissions[[row], :n], n[None], allowed[[row], :n]) for row, n in enumerate(lengths)])
    assert_close(together, alone)
    assert_close(
        torch.autograd.grad(together.sum(), (padded, crf.transitions)),
        torch.autograd.grad(alone.sum(), (emissions, crf.transitions)),
    )
    chances = [p for row, n in enumerate(lengths) for p in crf.spans(emissions[[row], :n], n[None])[1]]
    assert crf.spans(padded, lengths)[1].tolist() == pytest.approx(chances)


def test_a_long_sentence_neither_overflows_nor_drifts():
    torch.manual_seed(0)
    crf, emissions = PartialCRF(["O", "B-A", "B-B"]), 20 * torch.randn(1, 20_000, 3)
    # Every move between these tags is legal, so the positions are independent.
    assert_close(crf.log_partition(emissions, torch.tensor([20_000])), emissions.double().logsumexp(2).sum(1))
    assert_close(crf.marginals(emissions, torch.tensor([20_000])), emissions.softmax(2))


@pytest.mark.parametrize("only", [[], [2], [1, 4]], ids=["nothing", "I first", "another type"])
def test_no_legal_path_is_an_error(only):
    crf, emissions = problem(BIO)
    allowed = torch.ones(emissions.shape, dtype=torch.bool)
    allowed[0, : max(len(only), 1)] = False
    allowed[0, range(len(only)), only] = True
    with pytest.raises(ValueError, match="no legal path"):
        crf(emissions, LENGTHS, allowed)
    for method in crf.decode, crf.marginals, crf.spans:
        with pytest.raises(ValueError, match="no legal path"):
            method(emissions.masked_fill(~allowed, -torch.inf), LENGTHS)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16, torch.float16])
def test_narrow_floats_give_the_loss_of_their_values(dtype):
    crf, emissions = problem(BIO)
    narrow, allowed = emissions.detach().to(dtype).requires_grad_(), lattice(emissions)
    wide = narrow.detach().double().requires_grad_()
    loss, expected = crf(narrow, LENGTHS, allowed), crf(wide, LENGTHS, allowed)
    (loss.sum() + expected.sum()).backward()
    assert_close(loss, expected.float())
    assert_close(narrow.grad, wide.grad.to(dtype))


def test_an_empty_batch():
    crf, emissions, lengths = PartialCRF(BIO), torch.zeros(0, 3, 5), torch.zeros(0, dtype=torch.long)
    assert crf(emissions, lengths).shape == (0,)
    assert crf.decode(emissions, lengths).shape == (0, 3)
    assert len(crf.spans(emissions, lengths)[0]) == 0


@pytest.mark.parametrize(
    ("shape", "lengths"),
    [((2, 3, 4), [3, 3]), ((2, 3, 5), [3]), ((2, 3, 5), [3, 4]), ((2, 3, 5), [-1, 3]), ((3,), [3])],
)
def test_wrong_shapes_are_refused(shape, lengths):
    with pytest.raises(ValueError, match="must"):
        PartialCRF(BIO)(torch.zeros(shape), torch.tensor(lengths))


@pytest.mark.parametrize("tags", [[], ["O", "PEST"], ["O", "I-A"], ["O", "B-A", "L-A", "U-A"], ["O", "O"]])
def test_tags_of_another_scheme_are_refused(tags):
    with pytest.raises(ValueError, match="BIO or BIOES"):
        PartialCRF(tags)


def test_the_example_in_the_manual(capsys):
    page = (Path(__file__).parents[3] / "docs/crf.md").read_text(encoding="utf-8")
    code, printed = re.search(r"```python\n(.*?)```.*?```text\n(.*?)```", page, re.DOTALL).groups()
    exec(code, {})
    assert capsys.readouterr().out == printed
