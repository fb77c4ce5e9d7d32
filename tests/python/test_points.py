"""solve_points and HDBSCAN, against SciPy and scikit-learn."""

import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import mstool
from reference import to_rows


@pytest.fixture
def blobs(rng):
    centers = np.repeat([[9, 0], [10.5, 1], [0, 8], [-5, -5]], [60, 50, 40, 30], axis=0)
    return np.concatenate(
        [centers + rng.normal(0, 0.4, centers.shape), rng.uniform(-9, 12, (20, 2))]
    )


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
@pytest.mark.parametrize("dimension", [3, 40])
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "i2"])
def test_linkage_heights_equal_scipy(rng, device, metric, dimension, dtype):
    points = rng.normal(0, 999, (dimension, 150)).astype(dtype).T
    actual = mstool.solve_points(points, metric=metric, device=device).linkage()
    expected = hierarchy.linkage(pdist(points.astype(float), metric), "single")
    assert actual[:, 2] == pytest.approx(expected[:, 2], rel=1e-9)


def test_mutual_reachability(blobs, device):
    distances = squareform(pdist(blobs))
    core = np.sort(distances)[:, 6]
    expected = mstool.solve_distances(np.maximum(distances, np.maximum.outer(core, core)))
    actual = mstool.solve_points(blobs, min_samples=7, device=device)
    assert actual.edges.weight == pytest.approx(expected.edges.weight, rel=1e-12)


def test_point_file(device):
    Path("cities.csv").write_text("city,lat,lon\nQuito,0,-78\nKampala,0,32\n")
    forest = mstool.solve_file("cities.csv", points=True, metric="haversine", device=device)
    assert to_rows(*forest.edges) == [("Kampala", "Quito", pytest.approx(110 * 111.195, rel=1e-5))]


def test_few_points(device):
    for count in range(3):
        forest = mstool.solve_points(np.ones((count, 2)), device=device)
        assert (forest.vertices, forest.total) == (count, 0)


@pytest.mark.parametrize(
    ("points", "options", "error", "message"),
    [
        ([1.0, 2.0], {}, ValueError, "two dimensions, not 1"),
        ([[0.0], [np.nan]], {}, ValueError, "(row|point) 1"),
        ([[0.0]], {"metric": "l1"}, ValueError, "'cosine' or 'haversine', not 'l1'"),
        ([[0.0]], {"min_samples": 0}, ValueError, "min_samples must be at least 1"),
        ([[0.0]], {"maximum": True}, TypeError, "unexpected keyword argument 'maximum'"),
        ([["a"]], {}, TypeError, "points must contain integers or floats"),
    ],
)
def test_invalid_points(device, points, options, error, message):
    with pytest.raises(error, match=message):
        mstool.solve_points(points, device=device, **options)


def test_hdbscan_of_a_graph(device):
    """Two paths of light edges, a heavy edge between them, and a distant vertex."""
    forest = mstool.solve_edges([*"abcxyz"], [*"bcxyzq"], [1, 2, 10, 1, 1, 20], device=device)
    for result in (forest, pickle.loads(pickle.dumps(forest))):
        labels, probabilities = result.hdbscan(2)
        assert labels.tolist() == [0, 0, 0, -1, 1, 1, 1]
        assert probabilities.tolist() == [1, 1, 0.5, 0, 1, 1, 1]


def renumber_clusters(labels):
    numbers = {-3: -3, -2: -2, -1: -1}
    return [numbers.setdefault(label, len(numbers)) for label in labels.tolist()]


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"cluster_selection_method": "leaf"},
        {"max_cluster_size": 45},
        {"min_cluster_size": 120, "allow_single_cluster": True},
        {"metric": "cosine"},
        {"metric": "haversine"},
        {"metric": "precomputed"},
    ],
    ids=str,
)
def test_estimator_equals_scikit_learn(blobs, device, parameters):
    """No heights tie with min_samples=2, which leaves every distance of the forest unchanged."""
    cluster = pytest.importorskip("sklearn.cluster")
    data = blobs / 20 if parameters.get("metric") == "haversine" else blobs
    if parameters.get("metric") == "precomputed":
        data = squareform(pdist(data))
    parameters = {"min_cluster_size": 8, "min_samples": 2, "copy": True} | parameters
    expected = cluster.HDBSCAN(**parameters).fit(data)
    actual = mstool.HDBSCAN(**parameters, device=device).fit(data)
    assert renumber_clusters(actual.labels_) == renumber_clusters(expected.labels_)
    assert actual.probabilities_ == pytest.approx(expected.probabilities_)


@pytest.mark.parametrize("metric", ["euclidean", "haversine"])
def test_epsilon_merges_closer_clusters(device, metric):
    """Three groups on the equator, with gaps of 0.08 and 0.88 radians."""
    pytest.importorskip("sklearn")
    points = [[0, start + offset] for start in (0, 0.1, 1) for offset in (0, 0.01, 0.02)]
    for epsilon, expected in [(0.079, [0, 1, 2]), (0.081, [0, 0, 1])]:
        estimator = mstool.HDBSCAN(3, 1, epsilon, metric=metric, device=device)
        assert estimator.fit_predict(points)[::3].tolist() == expected


def test_min_samples_defaults_to_min_cluster_size(blobs, device):
    pytest.importorskip("sklearn")
    expected = mstool.solve_points(blobs, min_samples=9, device=device).hdbscan(9)
    for data, metric in [(blobs, "euclidean"), (squareform(pdist(blobs)), "precomputed")]:
        actual = mstool.HDBSCAN(9, metric=metric, device=device).fit(data)
        assert actual.labels_.tolist() == expected.labels.tolist()
        assert actual.probabilities_ == pytest.approx(expected.probabilities)


def test_rows_that_are_not_finite(blobs, device):
    pytest.importorskip("sklearn")
    estimator = mstool.HDBSCAN(device=device)
    expected = [-3, -2, *estimator.fit_predict(blobs)]
    assert estimator.fit_predict([[np.nan, 0], [0, np.inf], *blobs]).tolist() == expected
    assert np.array_equal(estimator.probabilities_[:2], [np.nan, 0], equal_nan=True)


def test_masked_rows_are_missing(blobs, device):
    pytest.importorskip("sklearn")
    estimator = mstool.HDBSCAN(device=device)
    data = np.ma.array(blobs)
    data[0, 1] = np.ma.masked
    assert estimator.fit_predict(data).tolist() == [-3, *estimator.fit_predict(blobs[1:])]


def test_sparse_features(blobs, device):
    pytest.importorskip("sklearn")
    data = sparse.hstack([sparse.csr_array((len(blobs), 10**6)), sparse.csr_array(blobs)])
    estimator = mstool.HDBSCAN(device=device)
    assert estimator.fit_predict(data).tolist() == estimator.fit_predict(blobs).tolist()


def test_sparse_distances_equal_scikit_learn(blobs, device):
    cluster = pytest.importorskip("sklearn.cluster")
    distances = squareform(pdist(blobs))
    data = sparse.csr_array(np.where(distances < np.quantile(distances, 0.8), distances, 0))
    parameters = {"min_cluster_size": 8, "min_samples": 1, "metric": "precomputed", "copy": True}
    expected = cluster.HDBSCAN(**parameters).fit(data)
    actual = mstool.HDBSCAN(**parameters, device=device).fit(data)
    assert renumber_clusters(actual.labels_) == renumber_clusters(expected.labels_)
    assert actual.probabilities_ == pytest.approx(expected.probabilities_)

    estimator = mstool.HDBSCAN(9, metric="precomputed", device=device)
    data = sparse.csr_array(distances + np.eye(len(blobs)))
    data.setdiag(0)  # stored, so each point is its own first sample
    assert np.array_equal(
        estimator.fit(data).probabilities_, estimator.fit(distances).probabilities_
    )


@pytest.mark.any_device
@pytest.mark.parametrize(
    ("metric", "data", "message"),
    [
        ("precomputed", [[0, 1], [0, 0]], "must be symmetric"),
        ("precomputed", sparse.csr_array([[0, 1], [2, 0]]), "must be symmetric"),
        ("precomputed", sparse.csr_array([[0, 1], [1, 0]]), "row 0 .* fewer than min_samples=2"),
        ("haversine", [[0, 0], [47, 8]], "requires radians, but row 1 has the latitude 47"),
    ],
)
def test_invalid_estimator_input(metric, data, message):
    pytest.importorskip("sklearn")
    with pytest.raises(ValueError, match=message):
        mstool.HDBSCAN(2, metric=metric).fit(data)


@pytest.mark.any_device
def test_estimator_checks():
    checks = pytest.importorskip("sklearn.utils.estimator_checks")
    results = checks.check_estimator(mstool.HDBSCAN(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


@pytest.mark.any_device
def test_import_needs_only_numpy():
    program = """import sys
from mstool import *
assert not {"sklearn", "scipy", "pandas", "polars", "pyarrow", "networkx"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", program], check=True)
