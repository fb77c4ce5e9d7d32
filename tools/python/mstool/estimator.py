"""HDBSCAN as a scikit-learn estimator. The package imports this module on first use."""

import math
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_scalar, validate_data

from .backends import HOST_BACKEND, get_backend, is_instance, to_numpy
from .dense import solve_distances, solve_points
from .forest import Forest
from .options import Device, Resources, check_choice
from .results import Clustering
from .solve import solve_edges

_METRICS = "euclidean", "l2", "cosine", "haversine", "precomputed"
_EARTH_RADIUS_KM = 6371.0088  # of the library's haversine metric


class HDBSCAN(ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Exact HDBSCAN. The parameters and attributes are those of sklearn.cluster.HDBSCAN.

    `metric` is "euclidean", "cosine", "haversine" (in radians) or "precomputed".
    `device` is as in solve_points. `n_jobs` is the thread count, and None means every core. For a
    GPU array, `labels_` and `probabilities_` are arrays of its library on its GPU.
    """

    def __init__(
        self,
        min_cluster_size: int = 5,
        min_samples: int | None = None,
        cluster_selection_epsilon: float = 0.0,
        max_cluster_size: int | None = None,
        metric: str = "euclidean",
        *,
        n_jobs: int | None = None,
        cluster_selection_method: str = "eom",
        allow_single_cluster: bool = False,
        copy: bool = False,
        device: Device = "auto",
    ) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples
        self.cluster_selection_epsilon = cluster_selection_epsilon
        self.max_cluster_size = max_cluster_size
        self.metric = metric
        self.n_jobs = n_jobs
        self.cluster_selection_method = cluster_selection_method
        self.allow_single_cluster = allow_single_cluster
        self.copy = copy  # ignored: the input is never modified
        self.device = device

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.metric == "precomputed"
        tags.input_tags.allow_nan = self.metric != "precomputed"
        tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        check_scalar(self.min_cluster_size, "min_cluster_size", Integral, min_val=2)
        check_scalar(self.cluster_selection_epsilon, "cluster_selection_epsilon", Real, min_val=0)
        for name in ("min_samples", "max_cluster_size"):
            if getattr(self, name) is not None:
                check_scalar(getattr(self, name), name, Integral, min_val=1)
        check_choice(self.metric, "metric", _METRICS)
        check_choice(self.cluster_selection_method, "cluster_selection_method", ("eom", "leaf"))

    def _solve(self, data: Any) -> Forest:
        min_samples = self.min_samples or self.min_cluster_size
        if data.shape[0] < max(min_samples, 2):
            raise ValueError(
                f"n_samples={data.shape[0]}, but HDBSCAN requires at least 2, "
                f"and at least min_samples={min_samples}"
            )
        resources: Resources = {"device": self.device, "threads": max(self.n_jobs or 0, 0)}
        if self.metric == "precomputed":
            _check_distances(data)
            if sparse.issparse(data):
                edges = _compute_reachability_edges(data, min_samples)
                return solve_edges(*edges, vertices=data.shape[0], **resources)
            return solve_distances(_compute_mutual_reachability(data, min_samples), **resources)
        if self.metric == "haversine":
            data = data * (180 / math.pi)
        metric: Any = "euclidean" if self.metric == "l2" else self.metric
        return solve_points(data, metric=metric, min_samples=min_samples, **resources)

    def _cluster(self, data: Any) -> Clustering:
        scale = _EARTH_RADIUS_KM if self.metric == "haversine" else 1
        method: Any = self.cluster_selection_method
        return self._solve(data).hdbscan(
            self.min_cluster_size,
            max_cluster_size=self.max_cluster_size,
            cluster_selection_method=method,
            cluster_selection_epsilon=self.cluster_selection_epsilon * scale,
            allow_single_cluster=self.allow_single_cluster,
        )

    def _convert_input(self, data: Any) -> Any:
        """Returns a host array of floats. Only a precomputed matrix stays sparse."""
        if is_instance(data, "torch", "Tensor") or get_backend(data) is not HOST_BACKEND:
            data = to_numpy(data, "X")
        elif np.ma.is_masked(data):
            data = data.astype(np.float64).filled(np.nan)
        dtypes = [np.float64] if self.metric == "haversine" else [np.float64, np.float32]
        data = validate_data(self, data, accept_sparse="csr", dtype=dtypes, ensure_all_finite=False)
        if not sparse.issparse(data) or self.metric == "precomputed":
            return data
        # A column of zeros changes no distance, and the first two suffice for "haversine".
        return data[:, np.union1d(data.indices, range(min(data.shape[1], 2)))].toarray()

    def fit(self, X: Any, y: Any = None) -> Self:
        """On the host, a row with an infinity gets the label -2, and one with a NaN -3."""
        self._check_parameters()
        if get_backend(X) is not HOST_BACKEND and self.metric != "precomputed":
            self.labels_, self.probabilities_ = self._cluster(X)
            self.n_features_in_ = X.shape[1]
            return self
        data = self._convert_input(X)
        if self.metric == "haversine":
            _check_latitudes(data[:, 0])
        if self.metric == "precomputed" or np.isfinite(data).all():
            labels, self.probabilities_ = self._cluster(data)
            self.labels_ = labels.astype(np.intp)
            return self
        is_finite, has_nan = np.isfinite(data).all(axis=1), np.isnan(data).any(axis=1)
        self.labels_, self.probabilities_ = np.where(has_nan, -3, -2), np.where(has_nan, np.nan, 0)
        self.labels_[is_finite], self.probabilities_[is_finite] = self._cluster(data[is_finite])
        return self


def _check_latitudes(latitudes: NDArray[Any]) -> None:
    is_invalid = np.isfinite(latitudes) & (np.abs(latitudes) > math.pi / 2)
    if is_invalid.any():
        row = is_invalid.argmax()
        raise ValueError(
            f"metric='haversine' requires radians, but row {row} has the latitude {latitudes[row]}"
        )


def _check_distances(distances: Any) -> None:
    if distances.shape[0] != distances.shape[1]:
        raise ValueError(f"a precomputed matrix must be square, not of shape {distances.shape}")
    is_sparse = sparse.issparse(distances)
    if np.isnan(distances.data if is_sparse else distances).any():
        raise ValueError("a precomputed matrix must not contain NaN")
    rows, columns = (distances != distances.T).nonzero()
    if len(rows) > 0 and not np.allclose(distances[rows, columns], distances[columns, rows]):
        raise ValueError("a precomputed matrix must be symmetric")


def _compute_reachability_edges(distances: Any, min_samples: int) -> tuple[NDArray[Any], ...]:
    """Returns edge arrays. As in scikit-learn, only the stored entries of a row are samples."""
    counts = np.diff(distances.indptr)
    if counts.min() < min_samples:
        raise ValueError(
            f"row {counts.argmin()} of the precomputed matrix stores {counts.min()} distances, "
            f"fewer than min_samples={min_samples}"
        )
    rows, columns = np.arange(len(counts)).repeat(counts), distances.indices
    order = np.lexsort((distances.data, rows))
    core_distances = distances.data[order[distances.indptr[:-1] + min_samples - 1]]
    bounds = np.maximum(core_distances[rows], core_distances[columns])
    return rows, columns, np.maximum(distances.data, bounds)


def _compute_mutual_reachability(distances: NDArray[Any], min_samples: int) -> NDArray[Any]:
    result = np.partition(distances, min_samples - 1, axis=1)
    core_distances = result[:, min_samples - 1].copy()
    np.maximum(distances, core_distances, out=result)
    np.maximum(result, core_distances[:, None], out=result)
    return result
