"""`mstool datasets`. Every download comes from a loopback server that the test starts."""

import gzip
import json
import os
import random
import shutil
import signal
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

pytestmark = pytest.mark.any_device

NAME = "USA-road-d.NY"
OUTPUT_PATH = Path(f"{NAME}.gr.gz")
PARTIAL_PATH = Path(f"{OUTPUT_PATH}.part")
DATA = gzip.compress(b"p sp 2 1\na 1 2 5\n" + b"c padding\n" * 100, compresslevel=0)
CORRUPT_DATA = DATA.replace(b"a 1 2 5", b"a 1 2 6")
MIDPOINT = len(DATA) // 2


class MirrorHandler(BaseHTTPRequestHandler):
    def do_GET(self):
        mirror = self.server
        size = len(mirror.body)
        offset = int(self.headers.get("Range", "bytes=0-").removeprefix("bytes=").rstrip("-"))
        mirror.requests.append((self.path, offset))
        offset = offset if mirror.supports_ranges else 0
        if offset >= size > 0:
            # curl 7.88 treats this status as a failure only if it has the Content-Range header.
            self.send_response(416)
            self.send_header("Content-Range", f"bytes */{size}")
            self.send_header("Content-Length", 0)
            self.end_headers()
            return
        self.send_response(206 if offset else mirror.status)
        if offset:
            self.send_header("Content-Range", f"bytes {offset}-{size - 1}/{size}")
        if mirror.sends_length:
            self.send_header("Content-Length", size - offset)
        self.end_headers()
        self.wfile.write(mirror.body[offset : mirror.disconnect_offset])


class Mirror(HTTPServer):
    body = DATA
    status = 200
    supports_ranges = True
    sends_length = True
    disconnect_offset = None

    def __init__(self, mstool):
        super().__init__(("127.0.0.1", 0), MirrorHandler)
        self.mstool = mstool
        self.requests = []

    def run_get(self, *arguments, name=NAME, **options):
        url = f"http://127.0.0.1:{self.server_port}/copy"
        return self.mstool.run("datasets", "get", name, "--mirror", url, *arguments, **options)

    def get_offsets(self):
        return [offset for _, offset in self.requests]


@pytest.fixture
def mirror(mstool, monkeypatch):
    if not shutil.which("curl"):
        pytest.skip("curl is not installed")
    monkeypatch.setenv("no_proxy", "*")
    with Mirror(mstool) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def test_list(mstool):
    rows = [json.loads(row) for row in mstool.run("datasets", "list", "--json").stdout.splitlines()]
    table = mstool.run("datasets", "list").stdout.splitlines()[1:]
    assert [line.split()[0] for line in table] == [row["name"] for row in rows]
    assert len({row["name"].lower() for row in rows}) == len(rows)
    assert all(row["url"].startswith("https://") and row["url"].endswith(".gz") for row in rows)
    assert {row["name"]: row["total_weight"] for row in rows}[NAME] == 261159288


def test_get_downloads_once(mstool, mirror):
    assert mirror.run_get().stdout == f"{OUTPUT_PATH}\n"
    assert "already exists" in mirror.run_get(name=NAME.lower()).stderr
    assert mirror.requests == [(f"/copy/USA-road-d/{OUTPUT_PATH}", 0)]
    assert os.listdir() == [OUTPUT_PATH.name]
    assert mstool.solve(OUTPUT_PATH)["total_weight"] == 5


def test_output_option_names_the_file(mirror):
    mirror.run_get("-o", "-roads; $HOME.gz")
    assert Path("-roads; $HOME.gz").read_bytes() == DATA
    assert "not a regular file" in mirror.run_get("-o", ".", status=1).stderr


@pytest.mark.parametrize(
    ("supports_ranges", "expected_offsets"), [(True, [0, MIDPOINT]), (False, [0, MIDPOINT, 0])]
)
def test_interrupted_download_resumes(mirror, supports_ranges, expected_offsets):
    mirror.supports_ranges, mirror.disconnect_offset = supports_ranges, MIDPOINT
    assert "run this again to resume" in mirror.run_get(status=1).stderr
    assert os.listdir() == [PARTIAL_PATH.name]
    mirror.disconnect_offset = None
    mirror.run_get()
    assert mirror.get_offsets() == expected_offsets
    assert (os.listdir(), OUTPUT_PATH.read_bytes()) == ([OUTPUT_PATH.name], DATA)


@pytest.mark.parametrize(
    ("content", "is_reusable"),
    [(DATA, True), (CORRUPT_DATA, False), (DATA + b"x", False), (CORRUPT_DATA[:MIDPOINT], False)],
    ids=["complete", "corrupt", "too-long", "corrupt-prefix"],
)
def test_one_get_recovers_from_any_partial_file(mirror, content, is_reusable):
    PARTIAL_PATH.write_bytes(content)
    assert not mirror.run_get().stderr
    assert mirror.get_offsets() == ([len(content)] if is_reusable else [len(content), 0])
    assert (os.listdir(), OUTPUT_PATH.read_bytes()) == ([OUTPUT_PATH.name], DATA)


@pytest.mark.parametrize(
    ("behavior", "expected_message"),
    [
        ({"status": 404}, "the download failed"),
        ({"body": b""}, "valid gzip file"),
        ({"body": b"<html>Try again later</html>"}, "valid gzip file"),
        ({"body": CORRUPT_DATA}, "valid gzip file"),
        ({"sends_length": False, "disconnect_offset": MIDPOINT}, "valid gzip file"),
    ],
    ids=["not-found", "empty", "error-page", "corrupt", "truncated"],
)
def test_invalid_download_leaves_no_file(mirror, behavior, expected_message):
    vars(mirror).update(behavior)
    assert expected_message in mirror.run_get(status=1).stderr
    assert not os.listdir()


@pytest.mark.parametrize(
    ("suffix", "expected_status"),
    [
        (bytes(70_000), 0),
        (gzip.compress(b"c " + random.Random(1).randbytes(99_999).hex().encode() + b"\n"), 0),
        (bytes(3) + gzip.compress(b"c second member\n"), 0),
        (b"\n", 1),
        (bytes(70_000) + b"<html>", 1),
        (DATA[:MIDPOINT], 1),
    ],
    ids=["zeros", "member", "zeros-member", "newline", "zeros-text", "truncated-member"],
)
def test_get_accepts_the_same_trailing_bytes_as_the_reader(mstool, mirror, suffix, expected_status):
    mirror.body = DATA + suffix
    mstool.run("-", input=mirror.body, status=expected_status)
    mirror.run_get(status=expected_status)
    assert os.listdir() == ([] if expected_status else [OUTPUT_PATH.name])


def test_exit_status_of_curl_survives_ignored_sigchld(mirror):
    def ignore_sigchld():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    mirror.status = 404
    assert "curl status 22" in mirror.run_get(status=1, preexec_fn=ignore_sigchld).stderr
    mirror.status = 200
    mirror.run_get(preexec_fn=ignore_sigchld)
    assert OUTPUT_PATH.read_bytes() == DATA


@pytest.mark.parametrize("script", ["exit 0", "kill -KILL $$"])
def test_curl_that_writes_nothing_is_an_error(mirror, script):
    Path("curl").write_text(f"#!/bin/sh\n{script}\n")
    Path("curl").chmod(0o755)
    assert mirror.run_get(status=1, env=os.environ | {"PATH": os.getcwd()}).stderr
    assert os.listdir() == ["curl"]


def test_missing_curl_is_reported(mirror):
    assert (
        "cannot run curl" in mirror.run_get(status=1, env=os.environ | {"PATH": "/absent"}).stderr
    )


def test_unknown_name_is_a_usage_error(mirror):
    assert "datasets list" in mirror.run_get(name="Atlantis", status=2).stderr
    assert not mirror.requests
