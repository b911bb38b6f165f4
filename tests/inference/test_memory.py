import gc
import tracemalloc
from itertools import cycle, islice

from ecr.models import shortlist


def test_no_step_grows_with_the_length_of_one_article(model, monkeypatch):
    network, rows, cells = model.engine.network, [], []
    monkeypatch.setattr(shortlist, "_TILE", 64)
    monkeypatch.setattr(network.cheap_scorer, "lookback", 32)
    monkeypatch.setattr(
        shortlist, "Tile", lambda i, j, s, tile=shortlist.Tile: cells.append(s.numel()) or tile(i, j, s)
    )
    with network.encoder.layers[0].register_forward_pre_hook(lambda _, inputs: rows.append(len(inputs[0]))):
        [article] = model.resolve(["Rebels attacked the town and killed two men. " * 400])
    assert len(article.mentions) == 800
    assert max(rows) <= network.encoder.token_budget < sum(rows) / 1.5
    assert max(cells) <= 64 * (64 + 32)


def test_a_long_stream_keeps_nothing_of_what_has_passed(model, texts):
    def held_after(count):
        for _ in model.stream(f"{text} {number}" for number, text in enumerate(islice(cycle(texts), count))):
            pass
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    tracemalloc.start()
    try:
        before = held_after(10)
        assert held_after(60) - before < 100_000
    finally:
        tracemalloc.stop()
