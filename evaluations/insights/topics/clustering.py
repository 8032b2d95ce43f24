"""Grouping unit vectors by average linkage, a limited number at a time, beside groups that already exist.

A vector's average similarity to a group's members is its product with their mean, so only the means are needed.
"""

from typing import NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

CLOSE = 0.48  # the average similarity at which calls are of one topic
NEAR = 0.4  # the similarity to a centre at which a call is shown under it, for want of a better one
NOWHERE = -1


class Placing(NamedTuple):
    """For each vector, the number of its nearest group or `NOWHERE`, and whether it is close to that."""

    groups: np.ndarray
    is_close: np.ndarray


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def place(vectors: np.ndarray, means: np.ndarray, near: float = NEAR) -> Placing:
    if not len(means):
        return Placing(np.full(len(vectors), NOWHERE), np.zeros(len(vectors), bool))
    similarities = vectors @ unit(means).T
    nearest = similarities.argmax(axis=1)
    is_near = similarities.max(axis=1) >= near
    is_close = (vectors * means[nearest]).sum(axis=1) >= CLOSE
    return Placing(np.where(is_near, nearest, NOWHERE), is_near & is_close)


def new_groups(vectors: np.ndarray, means: np.ndarray, smallest: int) -> list[np.ndarray]:
    """The numbers of each one's vectors, largest first. They are made of those that are close to none of `means`."""
    loose = np.flatnonzero(~place(vectors, means).is_close)
    if len(loose) < smallest:
        return []
    labels = fcluster(linkage(vectors[loose], "average", "cosine"), 1 - CLOSE, "distance")
    groups = [loose[labels == label] for label in np.unique(labels)]
    return sorted((group for group in groups if len(group) >= smallest), key=len, reverse=True)
