"""Fixtures for the tests that install mstool or build it as a dependency."""

import os
import shutil

import pytest

pytest_plugins = ["command_fixtures"]


@pytest.fixture(autouse=True)
def use_temporary_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def build_environment(tmp_path_factory):
    """The environment for a build of mstool. With ccache, only the first such build compiles it.

    The cache is keyed by relative paths, so each build directory must be SOURCE/build.
    """
    environment = os.environ | {"CMAKE_BUILD_PARALLEL_LEVEL": str(len(os.sched_getaffinity(0)))}
    if shutil.which("ccache"):
        environment |= {
            f"CMAKE_{language}_COMPILER_LAUNCHER": "ccache" for language in ("C", "CXX")
        }
        environment = {"CC": "cc", "CXX": "c++"} | environment  # pip's default differs from CMake's
        environment["CCACHE_BASEDIR"] = str(tmp_path_factory.getbasetemp())
        environment["CCACHE_DIR"] = str(tmp_path_factory.mktemp("ccache"))
        environment["TMPDIR"] = str(tmp_path_factory.mktemp("tmp"))  # where pip clones
    return environment
