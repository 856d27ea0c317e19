"""The small linear models that combine each stage's features. benchmarks/answer_weights.py fits their weights."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from vidcite.index.boundaries import Floats

Features = Mapping[str, ArrayLike]
"""By name: one value, or a column with a value for each thing that is scored."""
WEIGHTS_FILE = Path(__file__).with_name("weights.json")


class StageWeights(NamedTuple):
    models: Mapping[str, str]
    """By setting, the models whose scores they were fitted to."""
    candidates: Mapping[str, float]
    rerank: Mapping[str, float]
    relevance: Mapping[str, float]
    sentences: Mapping[str, float]
    confidence: Mapping[str, float]


def fitted_weights() -> StageWeights:
    return StageWeights(**json.loads(WEIGHTS_FILE.read_bytes()))


def weigh(weights: Mapping[str, float], features: Features) -> Floats:
    return np.asarray(sum(weight * np.asarray(features[name], float) for name, weight in weights.items()))


def probability(log_odds: Any) -> Any:
    return 1 / (1 + np.exp(-np.maximum(log_odds, -50)))


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max())
    return np.asarray(odds / odds.sum())
