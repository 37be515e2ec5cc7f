"""Fitting one of the class-blind networks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from storage.index import arrayfile
from storage.index.arrays import Array, chance
from workers.focus.classes.combined.network import LIMIT, Network

_BATCH = 512


@dataclass(frozen=True)
class Rows:
    """One class's examples."""

    inputs: Array
    right: Array  # a column for each question, from 0 to 1, or NaN where the key does not say
    weights: Array
    coverage: float  # the share of right answers that its key holds


@dataclass(frozen=True)
class Plan:
    """The size of a network, and how it is trained."""

    members: int
    widths: tuple[int, int]
    steps: int
    decay: float = 0.3
    noise: float = 0.1  # added to the standardised inputs
    dropout: float = 0.0
    # For these questions, an offset for each class takes up what is peculiar to its key, and is
    # then thrown away.
    offsets: tuple[int, ...] = ()


def train(names: list[str], classes: Sequence[Rows], plan: Plan) -> Network:
    """Minimise the weighted log-loss."""
    torch.manual_seed(0)
    draw = np.random.default_rng(0)
    inputs = np.concatenate([rows.inputs for rows in classes])
    right = np.concatenate([rows.right for rows in classes]).astype(np.float32)
    weights = np.concatenate([rows.weights for rows in classes]).astype(np.float64)
    owners = np.repeat(np.arange(len(classes)), [len(rows.right) for rows in classes])
    often = np.where(right[:, 0] > 0, 4.0, 1.0)  # Members are drawn more often, and count for less.
    picks = draw.choice(len(inputs), (plan.steps, _BATCH), p=weights * often / (weights @ often))
    typical = inputs[picks[:100].ravel()]
    means, scales = typical.mean(0), typical.std(0) + 0.05
    coverage = torch.tensor([rows.coverage for rows in classes]).log()

    def layer(rows: int, columns: int, spread: float = 1.0) -> torch.Tensor:
        return torch.randn(plan.members, rows, columns) * spread * rows**-0.5

    (wide, narrow), size, questions = plan.widths, len(names), right.shape[1]
    layers = {"first": layer(size, wide), "second": layer(wide, narrow)}
    layers |= {"last": layer(narrow, questions, 0.3), "direct": layer(size, questions, 0.0)}
    biases = {f"{name}_bias": 0 * layers[name][:, :1] for name in ("first", "second", "last")}
    biases["last_bias"] -= 2
    offsets = torch.zeros(len(classes), 1)
    speed = torch.tensor([5.0 * (number in plan.offsets) for number in range(questions)])
    groups = [
        {"params": [w.requires_grad_() for w in layers.values()], "weight_decay": plan.decay},
        {"params": [w.requires_grad_() for w in (*biases.values(), offsets)], "weight_decay": 0},
    ]
    optimizer = torch.optim.AdamW(groups, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 6e-3, plan.steps, pct_start=0.1)
    w = layers | biases
    noise = plan.noise * torch.randn(1 << 14, size)
    masks = (torch.rand(1 << 14, size) > plan.dropout) / (1 - plan.dropout)
    for rows in picks:
        low = int(draw.integers(len(noise) - _BATCH))
        x = torch.from_numpy(np.clip((inputs[rows] - means) / scales, -LIMIT, LIMIT))
        x = (x + noise[low : low + _BATCH]) * masks[low : low + _BATCH]
        hidden = (x @ w["first"] + w["first_bias"]).relu()
        hidden = (hidden @ w["second"] + w["second_bias"]).relu()
        odds = hidden @ w["last"] + x @ w["direct"] + w["last_bias"]
        odds = odds + speed * (offsets - offsets.mean())[owners[rows]]
        yes = functional.logsigmoid(odds) + coverage[owners[rows], None]
        no = torch.log(1e-6 - torch.expm1(yes))
        y = torch.from_numpy(np.nan_to_num(right[rows]))
        counts = torch.from_numpy(~np.isnan(right[rows]) / often[rows, None]).float()
        loss = -((y * yes + (1 - y) * no) * counts).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    arrays = {name: value.detach().numpy() for name, value in w.items()}
    extras = {"means": means, "scales": scales, "names": arrayfile.pack_words(names)}
    return Network(names, arrays | extras)


def linear(names: list[str], classes: Sequence[Rows], shrinkage: Array) -> Network:
    """A network with no hidden units: logistic regression by Fisher scoring, with a ridge."""
    inputs = np.concatenate([rows.inputs for rows in classes])
    right = np.concatenate([rows.right[:, 0] for rows in classes])
    weights = np.concatenate([rows.weights for rows in classes])
    coverage = np.concatenate([np.full(len(rows.right), rows.coverage) for rows in classes])
    members = weights * right / (weights @ right)
    means = members @ inputs
    scales = np.sqrt(members @ (inputs - means) ** 2) + 0.01
    x = np.column_stack([np.clip((inputs - means) / scales, -LIMIT, LIMIT), np.ones(len(right))])
    weights, ridge = weights / (weights @ right), np.append(shrinkage, 0)
    fitted = np.zeros(x.shape[1])
    for _ in range(12):
        belief = np.clip(chance(x @ fitted), 1e-6, 1 - 1e-6)
        said = coverage * belief
        slope = (1 - belief) / (1 - said)
        gradient = (weights * (right - said) * slope) @ x - ridge * fitted
        curvature = (x.T * (weights * said * (1 - belief) * slope)) @ x + np.diag(ridge)
        fitted += np.linalg.solve(curvature, gradient)
    size = len(names)
    shapes = {"first": (size, 0), "second": (0, 0), "last": (0, 1)}
    arrays = {name: np.zeros((1, *shape)) for name, shape in shapes.items()}
    arrays |= {"first_bias": np.zeros(0), "second_bias": np.zeros(0), "last_bias": fitted[-1:]}
    arrays |= {"direct": fitted[None, :-1, None], "means": means, "scales": scales}
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    return Network(names, arrays | {"names": arrayfile.pack_words(names)})
