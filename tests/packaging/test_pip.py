"""Installs the Python package outside the checkout, with each documented pip command."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from zipfile import ZipFile

import pytest

from packaging_support import (
    BUILD_DIRECTORY,
    PACKAGING_MARKS,
    SAMPLE_GRAPH,
    SAMPLE_WEIGHT,
    SOURCE_DIRECTORY,
    get_head_commit,
    run_command,
)

pytestmark = PACKAGING_MARKS
HAS_IGRAPH = (BUILD_DIRECTORY / "mstool-igraph").exists()


@pytest.fixture
def run_pip(build_environment):
    """Builds without CUDA, optimization or network access."""
    pytest.importorskip("scikit_build_core")
    environment = build_environment | {
        "CMAKE_ARGS": "-DMSTOOL_CUDA=OFF",
        "SKBUILD_CMAKE_BUILD_TYPE": "None",
        "SKBUILD_BUILD_DIR": "build",
    }
    options = ["--no-build-isolation", "--no-deps", "--no-index", "--no-cache-dir"]
    return lambda *arguments: run_command(
        sys.executable, "-m", "pip", *arguments, *options, env=environment
    )


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """A directory of links to the working tree, in which the tests share one build directory."""
    directory = tmp_path_factory.mktemp("checkout")
    for path in SOURCE_DIRECTORY.iterdir():
        if path.name != "build":
            (directory / path.name).symlink_to(path)
    return directory


def check_installed_package():
    program = """import importlib.metadata, mstool, sys
print(mstool.__file__, mstool.solve_file(sys.argv[1]).total, mstool.__version__,
      importlib.metadata.version("mstool"), "scipy" in sys.modules, sep="\\n")"""
    site = Path("site").resolve()
    environment = os.environ | {"PYTHONPATH": str(site)}
    output = run_command(sys.executable, "-c", program, SAMPLE_GRAPH, env=environment)
    version = run_command(BUILD_DIRECTORY / "mstool", "--version").split()[1]
    expected = [site / "mstool/__init__.py", SAMPLE_WEIGHT, version, version, False]
    assert output.splitlines() == list(map(str, expected))
    if HAS_IGRAPH:
        Path("a.gml").write_text("graph [ node [ id 1 ] node [ id 2 ] edge [ source 1 target 2 ] ]")
        program = "import mstool; print(len(mstool.solve_file('a.gml')))"
        assert run_command(sys.executable, "-c", program, env=environment | {"PATH": ""}) == "1\n"
    if find_spec("networkx"):
        program = """import networkx as nx
print(*nx.minimum_spanning_tree(nx.cycle_graph(3), backend="mstool").edges,
      *sorted(nx.minimum_spanning_tree.backends))"""
        output = run_command(sys.executable, "-Werror", "-c", program, env=environment)
        assert output.strip() == "(0, 1) (0, 2) mstool networkx"


def test_install_from_checkout(run_pip, checkout):
    run_pip("install", "--target", "site", checkout)
    check_installed_package()


def test_install_from_wheel(run_pip, checkout):
    run_pip("wheel", checkout)
    (wheel,) = Path().glob("mstool-*-cp311-abi3-*.whl")
    with ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
    non_python_files = {name for name in names if not name.endswith((".py", "/"))}
    expected = ["_core.abi3.so", "_core.pyi", "py.typed", *["mstool-igraph", "NOTICE"] * HAS_IGRAPH]
    assert non_python_files == {f"mstool/{name}" for name in expected}

    run_pip("install", "--target", "site", wheel)
    check_installed_package()
    symbols = run_command("nm", "--dynamic", "--defined-only", "site/mstool/_core.abi3.so")
    assert symbols.split()[2:] == ["PyInit__core"]


def test_install_from_git(run_pip):
    run_pip("install", "--target", "site", f"git+{SOURCE_DIRECTORY.as_uri()}@{get_head_commit()}")
    check_installed_package()
