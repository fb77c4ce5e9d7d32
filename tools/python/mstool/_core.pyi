from collections.abc import Callable
from typing import Any, Literal, NewType, TypeAlias

Context = NewType("Context", object)
Solution = NewType("Solution", object)
Names = NewType("Names", object)
# A contiguous host buffer, (address, nbytes, itemsize, type code) for a GPU array, or None.
Buffer: TypeAlias = Any
# The address of a CUDA stream for GPU arrays, and None for host arrays.
Stream: TypeAlias = int | None
# mst_device, maximum, magnitudes, drop_zeros, unweighted.
Flags: TypeAlias = tuple[int, bool, bool, bool, bool]
# sources, offsets, targets, weights, entry_count, vertex_count, symmetric, flags, stream.
GraphDescriptor: TypeAlias = tuple[Buffer, Buffer, Buffer, Buffer, int, int, bool, Flags, Stream]
# forest_edge_count, vertex_count, graph_edge_count, max_id, component_count, device, total_weight.
Summary: TypeAlias = tuple[int, int, int, int, int, Literal["cpu", "gpu"], int | float]
# format, columns, bipartite, header, decimal_mark, weight_type, weight_attribute, names, points,
# mst_metric, min_samples.
ReadOptions: TypeAlias = tuple[
    str | None, str | None, bool, bool | None, int, str | None, str | None, bool, bool, int, int
]
# None, a path, or a host array of float64 with an x and a y for each vertex.
Coordinates: TypeAlias = Any
# format, title, mst_theme.
Style: TypeAlias = tuple[str | None, str | None, int]
# format, name, children, dictionary.
ArrowSchema: TypeAlias = tuple[str, str, tuple[ArrowSchema, ...], ArrowSchema | None]
# length, offset, null_count, buffer addresses, dictionary (an ArrowArray or None), owner.
ArrowArray: TypeAlias = tuple[int, int, int, tuple[int, ...], Any, object]
ProgressCallback: TypeAlias = Callable[[str, float], object] | None

VERSION: str

# A negative gpu_index selects the calling thread's current GPU.
def create_context(thread_count: int, memory_bytes: int, gpu_index: int, /) -> Context: ...
def set_progress_callback(callback: ProgressCallback, /) -> ProgressCallback: ...

# ---- solve.c ----

def solve_file(
    context: Context, path: bytes, options: ReadOptions, flags: Flags, /
) -> Solution: ...
def solve_arrays(
    context: Context, graph: GraphDescriptor, names: Names | None = None, /
) -> Solution: ...

# `flags` are the first four of Flags.
def solve_distances(
    context: Context,
    values: Buffer,
    vertex_count: int,
    condensed: bool,
    symmetric: bool,
    ids: Buffer,
    names: Names | None,
    flags: tuple[int, ...],
    /,
) -> Solution: ...
def solve_points(
    context: Context,
    points: Buffer,
    count: int,
    dimension: int,
    metric: int,
    min_samples: int,
    device: int,
    stream: Stream,
    /,
) -> Solution: ...

# `terminals` are 64-bit ids, a path as bytes, or None for those of the graph's file.
def solve_steiner(
    solution: Solution, terminals: Buffer, has_iterations: bool, iterations: int, /
) -> Solution: ...
def get_terminals(solution: Solution, /) -> bytearray | None: ...

# Returns the columns of u, v, weight and reverse weight (-1 for none), and is_negative_closed.
def select_columns(
    context: Context,
    header: tuple[tuple[str, bool], ...],
    selection: str | None,
    unweighted: bool,
    /,
) -> tuple[int, int, int, int, int]: ...
def get_summary(solution: Solution, /) -> Summary: ...

# Returns the fields of Source, and whether the graph was solved in batches.
def get_source(solution: Solution, /) -> tuple[tuple[bytes, ...], int]: ...

# ---- edges.c ----

def fill_columns(
    solution: Solution,
    graph: GraphDescriptor | None,
    u: Buffer,
    v: Buffer,
    weights: Buffer,
    indices: Buffer,
    unsorted: bool,
    stream: Stream,
    /,
) -> None: ...
def extract_csr(
    solution: Solution, graph: GraphDescriptor, offsets: Buffer, targets: Buffer, weights: Buffer, /
) -> None: ...
def fill_top_edges(solution: Solution, among_graph: bool, k: int, edges: Buffer, /) -> None: ...

# ---- queries.c ----

def fill_ids(solution: Solution, ids: Buffer, stream: Stream, /) -> None: ...
def fill_labels(
    solution: Solution, count: int, threshold: float | None, labels: Buffer, stream: Stream, /
) -> None: ...

# Returns disconnected_height.
def fill_linkage(solution: Solution, merges: Buffer, stream: Stream, /) -> float: ...
def fill_bottlenecks(
    solution: Solution, count: int, pairs: Buffer, rows: Buffer, stream: Stream, /
) -> None: ...

# `options` are the members of mst_hdbscan_options.
def fill_hdbscan(
    solution: Solution,
    options: tuple[int, int, float, int, bool],
    labels: Buffer,
    probabilities: Buffer,
    stream: Stream,
    /,
) -> None: ...

# Returns the number of bridges.
def fill_replacements(
    solution: Solution, has_top: bool, top_count: int, rows: Buffer, stream: Stream, /
) -> int: ...
def find_path(solution: Solution, u: int, v: int, /) -> bytearray: ...

# Returns the members of mst_statistics. A distribution is (count, mean, quantiles).
def compute_statistics(
    solution: Solution, /
) -> tuple[tuple[tuple[int, float, bytes], ...], int, int]: ...

# ---- output.c ----

def write_forest(
    solution: Solution,
    path: bytes,
    format: str | None,
    renumber: bool,
    drop_isolated: bool,
    coordinates: Coordinates,
    keep_columns: bool,
    /,
) -> None: ...
def write_linkage(solution: Solution, path: bytes, format: str | None, /) -> None: ...
def plot_linkage(solution: Solution, path: bytes, style: Style, /) -> None: ...
def plot_forest(
    solution: Solution,
    path: bytes,
    style: Style,
    coordinates: Coordinates,
    geographic: bool,
    top: int,
    labels: Buffer,
    critical_edges: Buffer,
    steiner_edges: Buffer,
    terminals: Buffer,
    /,
) -> None: ...

# ---- names.c ----

# These two return the names and their count. `chunks` is an array of mst_strings.
def get_graph_names(solution: Solution, /) -> tuple[Names, int] | None: ...
def rank_names(
    context: Context, chunks: Buffer, chunk_count: int, ids: Buffer, string_count: int, /
) -> tuple[Names, int]: ...
def locate_strings(items: list[Any], addresses: Buffer, lengths: Buffer, /) -> int: ...
def gather_strings(count: int, addresses: Buffer, offsets: Buffer, data: Buffer, /) -> None: ...
def decode_names(names: Names, ids: Buffer, count: int, /) -> list[str]: ...

# Returns -1 for anything that is not one of the names.
def find_name(names: Names, name: object, /) -> int: ...

# ---- arrow.c ----

def get_arrow_schema(stream: object, /) -> ArrowSchema: ...

# Returns the next batch's columns, or None at the end.
def read_arrow_batch(stream: object, is_table: bool, /) -> tuple[ArrowArray, ...] | None: ...

# ---- adjacency.c ----

# Returns the value of each edge, and stores its source and target in `endpoints`.
def flatten_rows(
    rows: list[dict[Any, Any]],
    node_indices: dict[Any, int],
    is_directed: bool,
    endpoints: Buffer,
    capacity: int,
    /,
) -> list[Any]: ...

# Sets rows[i][nodes[j]] = values[k] for each of the `count` entries (i, j, k).
def fill_rows(
    rows: list[dict[Any, Any]], nodes: list[Any], values: list[Any], entries: Buffer, count: int, /
) -> None: ...
