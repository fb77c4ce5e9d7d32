"""Fixtures for the Python package's tests. MSTOOL_DEVICE selects the device under test."""

import os

import numpy as np
import pytest

import mstool

DEVICE = os.environ.get("MSTOOL_DEVICE", "cpu")
CTEST_SKIP_STATUS = 77


def pytest_sessionstart():
    try:
        mstool.solve_edges([0], [1], device=DEVICE)
    except RuntimeError as error:
        if "no usable GPU" not in str(error):
            raise
        pytest.exit(str(error), CTEST_SKIP_STATUS)


def pytest_runtest_setup(item):
    if item.get_closest_marker("any_device") and DEVICE == "gpu":
        pytest.skip("does not depend on the device")


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def device():
    return DEVICE


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture
def require_cairo(tmp_path_factory):
    try:
        mstool.solve_edges([0], [1]).plot(tmp_path_factory.mktemp("cairo") / "probe.svg")
    except OSError as error:
        if "Cairo" not in str(error):
            raise
        pytest.skip(str(error))
