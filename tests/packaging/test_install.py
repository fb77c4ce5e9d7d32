"""Installs mstool outside the checkout, and uses the installation in each documented way."""

import json
import os
import re
import shlex
import shutil
from itertools import pairwise
from pathlib import Path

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

STRICT_FLAGS = ["-Wall", "-Wextra", "-pedantic", "-Werror"]
LIBRARY_TARGETS = ["mstool::mstool", "mstool::static"]
HAS_IGRAPH = (BUILD_DIRECTORY / "mstool-igraph").exists()

pytestmark = [
    *PACKAGING_MARKS,
    pytest.mark.skipif(
        not (BUILD_DIRECTORY / "cmake_install.cmake").exists(), reason="requires the build tree"
    ),
]


def solve_sample(*command):
    return json.loads(run_command(*command, "--json", SAMPLE_GRAPH))


def read_first_example(language):
    manual = (SOURCE_DIRECTORY / "docs/c-api.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", manual, re.DOTALL)[1]


def list_documented_programs():
    """Yields each C code block with the following block, which must be its output."""
    for page in [SOURCE_DIRECTORY / "README.md", *sorted(SOURCE_DIRECTORY.glob("docs/*.md"))]:
        blocks = re.findall(r"```(\w*)\n(.*?)```", page.read_text(), re.DOTALL)
        for (language, program), next_block in pairwise([*blocks, None]):
            if language == "c":
                yield pytest.param(program, next_block, id=page.name)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """A prefix that was moved after installation, to a path with a space."""
    directory = tmp_path_factory.mktemp("install")
    run_command("cmake", "--install", BUILD_DIRECTORY, "--prefix", directory / "original")
    return (directory / "original").rename(directory / "moved prefix")


@pytest.fixture
def library_directory(prefix):
    return next(prefix.rglob("libmstool.a")).parent


def test_command_runs_without_the_libraries(prefix):
    command = shutil.copy(prefix / "bin/mstool", Path.cwd())
    assert solve_sample(command)["total_weight"] == SAMPLE_WEIGHT


@pytest.mark.igraph
def test_verifier_is_found_through_a_symlink(prefix):
    Path("link").symlink_to(prefix / "bin/mstool")
    assert solve_sample("./link", "--verify")["verified"] is True


def test_shared_library_exports_exactly_the_header(prefix, library_directory):
    headers = "".join(header.read_text() for header in (prefix / "include").rglob("*.h"))
    declared_functions = set(re.findall(r"\b(mst_\w+)\(", headers))
    library = library_directory / "libmstool.so"
    symbols = run_command("nm", "--dynamic", "--defined-only", library)
    assert {line.split()[-1] for line in symbols.splitlines()} == declared_functions
    assert "[libmstool.so.0]" in run_command("readelf", "--dynamic", library)


def test_header_compiles_as_cpp(prefix):
    header = prefix / "include/mstool.h"
    assert run_command("c++", *STRICT_FLAGS, "-fsyntax-only", "-x", "c++", header) == ""


def run_with_pkg_config(program, library_directory, is_static=False):
    """Compiles the C source `program`, and returns its output for the sample graph."""
    Path("example.c").write_text(program)
    # pkg-config implementations quote spaces differently, so it gets a path without any.
    Path("lib").symlink_to(library_directory)
    query = ["pkg-config", "--cflags", "--libs", "mstool", *["--static"] * is_static]
    flags = run_command(*query, env=os.environ | {"PKG_CONFIG_PATH": "lib/pkgconfig"})
    if is_static:
        flags = flags.replace("-lmstool", "-l:libmstool.a")
    else:
        flags += " -Wl,-rpath,$ORIGIN/lib"
    run_command("cc", "-std=c11", *STRICT_FLAGS, "example.c", "-o", "example", *shlex.split(flags))
    return run_command("./example", SAMPLE_GRAPH)


@pytest.mark.parametrize(("program", "next_block"), list(list_documented_programs()))
def test_documented_programs_with_pkg_config(library_directory, program, next_block):
    assert ("text", run_with_pkg_config(program, library_directory)) == next_block


def test_static_linking_with_pkg_config(library_directory):
    output = run_with_pkg_config(read_first_example("c"), library_directory, is_static=True)
    assert int(output) == SAMPLE_WEIGHT


def configure_project(project, target, *options, env=None):
    Path("example.c").write_text(read_first_example("c"))
    Path("CMakeLists.txt").write_text(project.replace("mstool::mstool", target))
    run_command("cmake", "-S", ".", "-B", "build", "-G", "Unix Makefiles", *options, env=env)


def check_project(project, target, *options, env=None):
    configure_project(project, target, *options, env=env)
    run_command("cmake", "--build", "build", "--target", "example", env=env)
    assert int(run_command("build/example", SAMPLE_GRAPH)) == SAMPLE_WEIGHT


def test_find_package(prefix):
    for target in LIBRARY_TARGETS:
        check_project(read_first_example("cmake"), target, f"-DCMAKE_PREFIX_PATH={prefix}")


def create_fetch_content_project(target):
    commands = f"""include(FetchContent)
        FetchContent_Declare(mstool GIT_REPOSITORY "{SOURCE_DIRECTORY.as_uri()}"
                             GIT_TAG {get_head_commit()} SOURCE_DIR "{Path.cwd()}/mstool"
                             BINARY_DIR "{Path.cwd()}/mstool/build")
        FetchContent_MakeAvailable(mstool)"""
    project = re.sub(r"find_package\(.*\)", commands, read_first_example("cmake"))
    if target == "mstool::static":
        project = project.replace("project(example C)", "project(example C CXX)")
    return project


def test_fetch_content(build_environment):
    for target in LIBRARY_TARGETS:  # in one build directory, so that mstool is compiled once
        project = create_fetch_content_project(target)
        check_project(project, target, "-DMSTOOL_CUDA=OFF", env=build_environment)


def test_fetch_content_links_the_cuda_runtime():
    """Inspects the link command, since compiling the kernels again would take minutes."""
    if "CUDART_LIBRARY" not in (BUILD_DIRECTORY / "CMakeCache.txt").read_text():
        pytest.skip("requires a build with CUDA")
    configure_project(create_fetch_content_project("mstool::static"), "mstool::static")
    assert "cudart_static" in Path("build/CMakeFiles/example.dir/link.txt").read_text()


def create_package(generator, pattern):
    options = ["-G", generator, "-B", Path.cwd(), "-D", "CPACK_COMPRESSION_LEVEL=1"]
    run_command("cpack", "--config", BUILD_DIRECTORY / "CPackConfig.cmake", *options)
    return next(Path().glob(pattern))


def check_extracted_package(root):
    assert solve_sample(root / "bin/mstool")["total_weight"] == SAMPLE_WEIGHT
    assert list(root.rglob("libmstool.so.0"))
    assert {"bin", "include", "share"} <= {path.name for path in root.iterdir()}
    assert not list(root.rglob("_core*"))
    if HAS_IGRAPH:
        assert solve_sample(root / "bin/mstool", "--verify")["verified"] is True
        assert "links GPL code" in (root / "share/doc/mstool/NOTICE").read_text()


def test_tarball():
    run_command("tar", "-xf", create_package("TGZ", "*.tar.gz"), "--one-top-level=extracted")
    check_extracted_package(next(Path("extracted").iterdir()))


def test_debian_package():
    if not shutil.which("dpkg-shlibdeps") or not shutil.which("file"):
        pytest.skip("requires dpkg-shlibdeps and file")
    package = create_package("DEB", "mstool_*.deb")
    run_command("dpkg", "-x", package, "extracted")
    check_extracted_package(Path("extracted/usr"))
    control = run_command("dpkg", "--field", package)
    assert re.search("^Depends: .*libc6", control, re.MULTILINE)
    assert not re.search("^Depends: .*mpi", control, re.MULTILINE)
    assert ("links GPL code" in control) == HAS_IGRAPH


def test_man_page_lists_every_subcommand(prefix):
    page = (prefix / "share/man/man1/mstool.1").read_text().replace("\\-", "-")
    for name in ("verify", "clusters", "bottleneck", "plot", "convert", "generate", "datasets"):
        assert f".SS mstool {name}\n" in page
    assert "--linkage" in page
    assert page.count("--device NAME") == 1


@pytest.mark.parametrize(
    ("command_line", "expected"),
    [
        ("clu", {"clusters"}),
        ("roa", {"roads.gr"}),
        ("--max", {"--maximum"}),
        ("--link", set()),
        ("clusters roads.gr --link", {"--linkage"}),
        ("--device g", {"gpu"}),
        ("--memory 8", {"8G"}),
        ("generate kr", {"kron"}),
    ],
)
def test_bash_completion(prefix, command_line, expected):
    Path("roads.gr").touch()
    script = """source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
        _mstool "$1" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}" """
    completion = prefix / "share/bash-completion/completions/mstool"
    words = prefix / "bin/mstool", *command_line.split()
    assert set(run_command("bash", "-c", script, completion, *words).split()) == expected
