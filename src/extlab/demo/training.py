"""Trains the character model, and scores it on text that it has not seen."""

from collections.abc import Iterator

import torch
from torch import Tensor

from extlab.demo.model import WINDOW, CharacterModel

BATCH = 48
LEAST_STEPS = 50
MOST_STEPS = 800
MOST_PASSES = 20  # More would only memorise a short text.
LEARNING_RATE = 0.02


def split(symbols: Tensor) -> tuple[Tensor, Tensor]:
    """Nine tenths to train on, and the last tenth to score on."""
    cut = len(symbols) * 9 // 10
    return symbols[:cut], symbols[cut:]


def steps_for(symbols: Tensor) -> int:
    """How long to train on this much text."""
    return min(MOST_STEPS, max(LEAST_STEPS, MOST_PASSES * len(symbols) // (BATCH * WINDOW)))


@torch.no_grad()
def score(model: CharacterModel, symbols: Tensor) -> float:
    """The loss on up to a thousand windows, spread evenly."""
    return float(model.loss(symbols.unfold(0, WINDOW + 1, max(WINDOW, len(symbols) // 1_000))))


def frequency_score(seen: Tensor, unseen: Tensor, size: int) -> float:
    """The loss of knowing only how common each character is: the mark to beat."""
    counts = seen.bincount(minlength=size) + 1
    return float(-(counts / counts.sum()).log()[unseen].mean())


def train(model: CharacterModel, symbols: Tensor, steps: int) -> Iterator[float]:
    """Take one step for each loss that is yielded."""
    windows = symbols.unfold(0, WINDOW + 1, 1)
    optimizer = torch.optim.Adam(model.parameters(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, steps)
    for _ in range(steps):
        loss = model.loss(windows[torch.randint(len(windows), (BATCH,))])
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        yield loss.item()
