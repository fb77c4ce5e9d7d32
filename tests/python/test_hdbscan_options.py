"""Combinations of HDBSCAN's options on random points, whose heights do not tie."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import pdist, squareform

import mstool


def renumber_clusters(labels):
    indices = {-1: -1}
    return [indices.setdefault(label, len(indices) - 1) for label in labels.tolist()]


def generate_case(rng, device):
    """Returns condensed distances, their forest, and options without an epsilon."""
    count = int(rng.integers(3, 100))
    points = rng.normal(size=(count, 2)) + rng.integers(3, size=(count, 1)) * rng.uniform(0, 4)
    distances = pdist(points)
    options = {
        "min_cluster_size": int(rng.integers(2, 9)),
        "cluster_selection_method": rng.choice(["eom", "eom", "leaf"]).item(),
        "allow_single_cluster": bool(rng.integers(2)),
    }
    forest = mstool.solve_edges(*np.triu_indices(count, 1), distances, device=device)
    return distances, forest, options


def test_options_match_scikit_learn(rng, device):
    cluster = pytest.importorskip("sklearn.cluster")
    for _ in range(80):
        distances, forest, options = generate_case(rng, device)
        # With both of these, scikit-learn raises KeyError if it selects one cluster below the root.
        if not options["allow_single_cluster"] and rng.integers(2):
            options["max_cluster_size"] = int(rng.integers(2, 40))
        estimator = cluster.HDBSCAN(**options, min_samples=1, metric="precomputed", copy=True)
        expected = estimator.fit(squareform(distances))
        actual = forest.hdbscan(**options)
        assert actual.labels.tolist() == renumber_clusters(expected.labels_), options
        assert actual.probabilities.tolist() == expected.probabilities_.tolist(), options


def list_candidates(merges, min_size):
    """Returns (birth height, vertices) of each cluster below the root, by ascending height."""
    members = [{vertex} for vertex in range(len(merges) + 1)]
    candidates = []
    for left, right, height, _ in merges:
        sides = members[int(left)], members[int(right)]
        members.append(sides[0] | sides[1])
        if min(map(len, sides)) >= min_size:
            candidates += [(height, side) for side in sides]
    return candidates


def apply_epsilon(labels, merges, epsilon, options):
    """Replaces each cluster of `labels` by its lowest ancestor that is born above `epsilon`."""
    candidates = list_candidates(merges, options["min_cluster_size"])
    result = np.full(len(labels), -1)
    for label in range(labels.max() + 1):
        vertices = set(np.flatnonzero(labels == label).tolist())
        ancestors = [(height, side) for height, side in candidates if vertices <= side]
        above = [side for height, side in ancestors if height > epsilon]
        if options["allow_single_cluster"] and not above:
            parts = fcluster(merges, epsilon, "distance")
            min_size = min(options["min_cluster_size"], len(labels))
            return np.where(np.bincount(parts)[parts] >= min_size, 0, -1)
        vertices = above[0] if above else ancestors[-1][1]
        result[list(vertices)] = min(vertices)
    return result


def test_epsilon_matches_the_definition(rng, device):
    """scikit-learn 1.9 raises TypeError whenever the epsilon merges clusters."""
    changed_count = 0
    for _ in range(120):
        distances, forest, options = generate_case(rng, device)
        labels = forest.hdbscan(**options).labels
        if labels.max() < 1:
            continue
        epsilon = rng.uniform(0.2, 1.2)
        expected = apply_epsilon(labels, linkage(distances), epsilon, options)
        actual = forest.hdbscan(**options, cluster_selection_epsilon=epsilon).labels
        assert actual.tolist() == renumber_clusters(expected), options
        changed_count += actual.tolist() != labels.tolist()
    assert changed_count > 20
