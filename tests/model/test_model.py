import pickle


def test_a_model_that_has_been_used_survives_being_sent_to_a_worker(tiny_model):
    text = "美国白蛾为害杨树，可释放周氏啮小蜂。"
    assert "PLANT" not in tiny_model.labeller.types
    found = tiny_model(text)
    assert found.entities and pickle.loads(pickle.dumps(tiny_model))(text) == found
