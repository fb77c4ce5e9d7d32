"""Input files that `mstool generate` does not write."""

import math
import multiprocessing
import random
import struct
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from process import BenchmarkError

# The road generator numbers the vertices of its lattice in square blocks with this side length.
ROAD_BLOCK_SIZE = 95
# Coordinates have as many digits as those of the DIMACS road graphs, so parsing costs the same.
COORDINATE_ORIGIN, COORDINATE_SPACING = 30_000_000, 4_000
BRIDGE_WEIGHT = 1


def create_file(path: Path, chunks: Iterator[str] | Iterator[bytes]) -> Path:
    """Writes `chunks` to `path`, unless it exists.

    A child process runs the generator, because Linux counts this process's peak memory toward that
    of every command that it starts later.
    """

    def write_chunks() -> None:
        temp_path = path.with_suffix(".part")
        with temp_path.open("wb") as output:
            output.writelines(
                chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks
            )
        temp_path.rename(path)

    if not path.exists():
        writer = multiprocessing.get_context("fork").Process(target=write_chunks)
        writer.start()
        writer.join()
        if writer.exitcode != 0:
            raise BenchmarkError(f"cannot create {path}")
    return path


def generate_gzip(source: Path) -> Iterator[bytes]:
    """Compresses blocks in parallel into one gzip member, as pigz does."""
    block_bytes = 1 << 24
    data = memoryview(source.read_bytes())

    def compress_block(offset: int) -> bytes:
        deflater = zlib.compressobj(6, wbits=-15)
        flush_mode = zlib.Z_FINISH if offset + block_bytes >= len(data) else zlib.Z_SYNC_FLUSH
        return deflater.compress(data[offset : offset + block_bytes]) + deflater.flush(flush_mode)

    yield b"\x1f\x8b\x08" + bytes(7)
    with ThreadPoolExecutor() as pool:
        yield from pool.map(compress_block, range(0, len(data), block_bytes))
    yield struct.pack("<II", zlib.crc32(data), len(data) % 2**32)


def generate_metis(dimacs: Path) -> Iterator[str]:
    with dimacs.open() as lines:
        vertex_count, arc_count = map(int, next(lines).split()[2:])
        rows: list[list[str]] = [[] for _ in range(vertex_count)]
        for line in lines:
            _, source, target_and_weight = line.rstrip().split(" ", 2)
            rows[int(source) - 1].append(target_and_weight)
    yield f"{vertex_count} {arc_count // 2} 1\n"
    yield from (" ".join(row) + "\n" for row in rows)


def generate_dense_matrix(dimacs: Path) -> Iterator[str]:
    """Yields a Matrix Market array with about as many entries as `dimacs`."""
    with dimacs.open() as lines:
        order = math.isqrt(int(next(lines).split()[3]))
    weights = random.Random(1).choices(range(1, 10_000), k=order * order)
    yield f"%%MatrixMarket matrix array integer general\n{order} {order}\n"
    yield "%d\n" * len(weights) % tuple(weights)


def generate_vertex_pairs(vertex_count: int, pair_count: int) -> Iterator[str]:
    endpoints = random.Random(1).choices(range(vertex_count), k=2 * pair_count)
    yield "%d %d\n" * pair_count % tuple(endpoints)


def iterate_block_rows(vertex_count: int) -> Iterator[tuple[int, int, int]]:
    """Yields the x, y and length of each row of each block, in the road generator's id order."""
    width = math.ceil(math.sqrt(vertex_count))
    height = math.ceil(vertex_count / width)
    for top in range(0, height, ROAD_BLOCK_SIZE):
        for left in range(0, width, ROAD_BLOCK_SIZE):
            for y in range(top, min(top + ROAD_BLOCK_SIZE, height)):
                length = min(ROAD_BLOCK_SIZE, width - left, vertex_count)
                vertex_count -= length
                yield left, y, length


def generate_road_coordinates(vertex_count: int) -> Iterator[str]:
    """Yields a block row at a time; a line at a time would take longer than the benchmark."""
    lines = [
        f"{COORDINATE_ORIGIN + COORDINATE_SPACING * i}\n"
        for i in range(math.isqrt(vertex_count) + 1)
    ]
    yield f"%%MatrixMarket matrix array integer general\n{vertex_count} 2\n"
    yield from ("".join(lines[x : x + length]) for x, _, length in iterate_block_rows(vertex_count))
    yield from (lines[y] * length for _, y, length in iterate_block_rows(vertex_count))


def generate_copies(egr: Path, copy_count: int) -> Iterator[bytes]:
    """Yields copies of the weighted graph `egr`, each joined to the next by a bridge, as .egr."""
    import numpy as np  # not in the parent process, whose memory counts toward every command's

    words = np.fromfile(egr, np.int32)
    vertex_count, arc_count = map(int, words[:2])
    degrees = np.tile(np.diff(words[2 : 3 + vertex_count]), copy_count)
    targets, weights = words[3 + vertex_count :].reshape(2, arc_count)
    first_ids = np.arange(copy_count, dtype=np.int32) * vertex_count
    # A bridge's two arcs end the last row of one copy, and start the first row of the next.
    bridge_ends = np.column_stack([first_ids[1:], first_ids[1:] - 1]).ravel()
    bridge_offsets = np.arange(1, copy_count).repeat(2) * arc_count
    np.add.at(degrees, bridge_ends, 1)
    yield struct.pack("<3i", len(degrees), degrees.sum(), 0)
    yield degrees.cumsum(dtype=np.int32).tobytes()
    yield np.insert((first_ids[:, None] + targets).ravel(), bridge_offsets, bridge_ends).tobytes()
    yield np.insert(np.tile(weights, copy_count), bridge_offsets, BRIDGE_WEIGHT).tobytes()
