import random
import subprocess
import sys
import time

import numpy as np
import pytest
import torch
from baselines.stock import plain_engine
from comparison import processes
from comparison.limit import Arithmetic, count_arithmetic
from comparison.sample import evenly_ordered
from comparison.shares import covered, time_operators
from hypothesis import given
from hypothesis import strategies as st


def test_every_prefix_of_the_sample_is_like_the_whole():
    rng = random.Random(0)
    texts = [f"Go{' on' * rng.randint(3, 30)}. " * int(rng.lognormvariate(2, 0.7) + 1) for _ in range(150)]
    ordered = evenly_ordered(texts)
    assert sorted(ordered) == sorted(texts)

    def words_a_sentence(some):
        return len(" ".join(some).split()) / " ".join(some).count(".")

    for count in range(3, len(texts)):
        assert words_a_sentence(ordered[:count]) == pytest.approx(words_a_sentence(texts), rel=0.1)


def test_arithmetic_counts_products_and_attention(files):
    encoder = plain_engine(files).network.encoder
    with torch.inference_mode():
        work = count_arithmetic(lambda: encoder(np.arange(10), np.array([0, 10]), 1))
    weights = sum(weight.numel() for weight in encoder.layers[0].parameters() if weight.dim() == 2)
    assert work == Arithmetic(matrices=2 * 12 * weights, attention=4 * 12 * 12 * encoder.size)


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(0, 30)).map(sorted)))
def test_nested_intervals_count_once(intervals):
    assert covered(intervals) == len({point for start, end in intervals for point in range(start, end)})


def test_time_outside_operators_is_not_counted_as_theirs():
    matrix = torch.ones(256, 256)
    whole, inside = time_operators(lambda: (matrix @ matrix, time.sleep(0.05), matrix @ matrix))
    assert 0 < inside <= whole - 0.05


def test_peak_memory_adds_up_the_process_tree(monkeypatch):
    monkeypatch.setattr(processes, "_WATCH_SECONDS", 0.02)
    hold = "import os, time; child = os.fork(); held = b'x' * (64 << 20); time.sleep(0.5); child and os.wait()"
    _, before = processes.with_peak_memory(lambda: time.sleep(0.1))
    _, peak = processes.with_peak_memory(lambda: subprocess.run([sys.executable, "-c", hold], check=True))
    assert 120 < (peak - before) >> 20 < 180
