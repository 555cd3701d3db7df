"""Lesson 04's peak memory at T = 10,000, counted by the profiler from every allocation."""

import itertools

import pytest
import torch

import lltm_mixed
from extlab import oracle

pytestmark = pytest.mark.lesson("04")
B, I, S = 4, 32, 128


def peak_bytes(lltm, steps, training):
    shapes = [(steps, B, I), (3 * S, S + I), (3 * S,), (B, S), (B, S)]
    inputs = [torch.zeros(shape, requires_grad=training) for shape in shapes]
    with torch.autograd.profiler.profile(profile_memory=True, use_kineto=True) as profile:
        output = lltm(*inputs)[0]
        if training:
            output.sum().backward()
    events = [e for e in profile.kineto_results.events() if e.name() == "[memory]"]
    return max(itertools.accumulate(e.nbytes() for e in sorted(events, key=lambda e: e.start_ns())))


def test_inference_adds_less_than_twice_the_output():
    output_bytes = 10_000 * B * S * 4
    assert output_bytes <= peak_bytes(lltm_mixed.lltm, 10_000, training=False) <= 2 * output_bytes


def test_training_needs_less_than_the_eager_loop():
    # The eager loop's memory is proportional to T, and profiling 10,000 of its steps is slow.
    eager = 20 * peak_bytes(oracle.lltm, 500, training=True)
    assert peak_bytes(lltm_mixed.lltm, 10_000, training=True) <= eager
