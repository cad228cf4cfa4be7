import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence
from torch.testing import assert_close

from weaklabel.model.networks.bilstm import BiLSTM, HalfDropout, WordNetwork


def test_states_and_gradients_equal_those_of_a_packed_lstm():
    torch.manual_seed(0)
    padded, packed = BiLSTM(6, 4), nn.LSTM(6, 4, batch_first=True, bidirectional=True)
    twins = {
        name + suffix: weight
        for suffix, lstm in (("", padded.ahead), ("_reverse", padded.back))
        for name, weight in lstm.named_parameters()
    }
    packed.load_state_dict(twins)
    inputs, lengths = torch.randn(4, 7, 6, requires_grad=True), torch.tensor([3, 7, 1, 6])
    present = torch.arange(7) < lengths[:, None]

    ours = padded(inputs, lengths)[present]
    theirs = pad_packed_sequence(packed(pack_padded_sequence(inputs, lengths, True, False))[0], True)[0][present]
    assert_close(ours, theirs)
    upstream = torch.randn_like(ours)
    assert_close(
        torch.autograd.grad(ours, [inputs, *twins.values()], upstream),
        torch.autograd.grad(theirs, [inputs, *map(packed.get_parameter, twins)], upstream),
    )


def test_emissions_do_not_depend_on_the_batch():
    sentences = ["马尾松毛虫危害马尾松。", "松", "用1.8%阿维菌素 防治松毛虫"]
    network = WordNetwork.for_text(sentences, ["O", "B-A", "I-A"]).eval()
    items = network.prepare(sentences)
    together = network(items)
    for row, sentence in enumerate(sentences):
        assert_close(together[row, : len(sentence)], network([items[row]])[0])


def test_dropout_doubles_a_random_half_in_training_only():
    torch.manual_seed(0)
    dropout, ones = HalfDropout(), torch.ones(301, 333)
    first, second = dropout(ones), dropout(ones)
    assert first.unique().tolist() == [0, 2]
    assert abs(first.mean() - 1) < 0.02
    assert abs((first * second).mean() - 1) < 0.02
    assert torch.equal(dropout.eval()(ones), ones)
