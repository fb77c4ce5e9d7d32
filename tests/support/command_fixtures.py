"""Fixtures that run the command. MSTOOL is the binary's path, and MSTOOL_DEVICE the back end."""

import ctypes
import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

BINARY = os.path.abspath(os.environ.get("MSTOOL", "build/mstool"))
DEVICE = os.environ.get("MSTOOL_DEVICE", "cpu")
CTEST_SKIP_STATUS = 77

# For Open MPI: allow root and oversubscription, print nothing on a nonzero exit status, kill ranks
# without delay, and use shared memory only. Leak detection is off because Open MPI itself leaks.
MPI_ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "OMPI_MCA_orte_execute_quiet": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "ASAN_OPTIONS": "detect_leaks=0",
}


def pytest_sessionstart(session):
    if DEVICE == "gpu" and not hasattr(session.config, "workerinput"):  # not in xdist's workers
        command = [BINARY, "--device", "gpu", "-"]
        probe = subprocess.run(command, input="1 2\n", capture_output=True, text=True)
        if "no usable GPU" in probe.stderr:
            pytest.exit(probe.stderr.strip(), CTEST_SKIP_STATUS)


def pytest_runtest_setup(item):
    if item.get_closest_marker("any_device") and DEVICE == "gpu":
        pytest.skip("does not depend on the device")
    if item.get_closest_marker("igraph") and not Path(BINARY).with_name("mstool-igraph").exists():
        pytest.skip("mstool-igraph is not built")


class Mstool:
    binary = BINARY
    device = DEVICE

    def run(self, *arguments, status=0, **options):
        """Runs the command, asserts that it exits with `status`, and returns the process."""
        options.setdefault("text", not isinstance(options.get("input"), bytes))
        options.setdefault("timeout", 60)
        if "input" not in options:
            options.setdefault("stdin", subprocess.DEVNULL)
        options.setdefault("stdout", subprocess.PIPE)
        options.setdefault("stderr", subprocess.PIPE)
        process = subprocess.run([BINARY, *map(str, arguments)], **options)
        assert process.returncode == status, process.stderr
        return process

    def run_on_device(self, *arguments, **options):
        """Like `run`, on the back end under test."""
        return self.run("--device", DEVICE, *arguments, **options)

    def solve(self, *arguments, **options):
        """Returns the JSON result for one file, from the back end under test."""
        return json.loads(self.run_on_device("--json", *arguments, **options).stdout)

    def solve_all(self, *arguments, **options):
        """Returns the JSON results for several files. One process initializes CUDA only once."""
        process = self.run_on_device("--json", *arguments, **options)
        return [json.loads(line) for line in process.stdout.splitlines()]

    def run_failing(self, *arguments, status=1, **options):
        """Asserts that the command exits with `status` and no output, and returns its stderr."""
        process = self.run_on_device(*arguments, status=status, **options)
        assert not process.stdout
        return process.stderr


@pytest.fixture
def mstool(tmp_path, monkeypatch):
    """The command, with an empty working directory."""
    monkeypatch.chdir(tmp_path)
    return Mstool()


@pytest.fixture
def small_graph(mstool):
    """A small DIMACS file with ties, a repeat, a loop, a zero, and the isolated vertex 7.

    Its forest is 5-6 (0), 1-2 (3), 1-3 (3), 3-4 (8) and 4-5 (8).
    """
    arcs = ["2 1 3", "1 3 3", "2 3 3", "3 4 8", "4 3 9", "4 5 8", "2 5 20", "5 6 0", "6 6 1"]
    path = Path("small.gr")
    path.write_text(f"p sp 7 {len(arcs)}\n" + "".join(f"a {arc}\n" for arc in arcs))
    return path


@pytest.fixture
def drop_privileges(tmp_path_factory):
    """A preexec_fn that makes file permissions apply to the command, even for root."""
    pr_capbset_drop, cap_dac_override, cap_dac_read_search = 24, 1, 2
    prctl = ctypes.CDLL(None).prctl

    def drop_capabilities():
        for capability in (cap_dac_override, cap_dac_read_search):
            prctl(pr_capbset_drop, capability, 0, 0, 0)

    unreadable = tmp_path_factory.mktemp("permissions") / "unreadable"
    unreadable.touch(mode=0)
    if subprocess.run(["cat", unreadable], preexec_fn=drop_capabilities).returncode == 0:
        pytest.skip("file permissions are not enforced for this user")
    return drop_capabilities


@pytest.fixture
def mpirun(monkeypatch):
    """The name of the MPI launcher, with MPI_ENVIRONMENT applied."""
    if not Path(BINARY).with_name("mstool-mpi").exists() or not shutil.which("mpirun"):
        pytest.skip("mstool-mpi or mpirun is missing")
    for name, value in MPI_ENVIRONMENT.items():
        monkeypatch.setenv(name, value)
    return "mpirun"
