#!/usr/bin/env python3
"""Fails if an #include goes against the layers, or closes a cycle among modules.

usage: check_layers.py FILE...    (paths relative to the project's root)

The module NAME consists of NAME.h, its source files of the same name, and NAME_kernels.h.
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

# Each layer may include itself, what is listed for it, and what those layers may include. A
# subdirectory that is not listed is part of its parent's layer.
LAYERS: dict[str, list[str]] = {
    "include": [],
    "core": ["include"],
    "core/device": ["core"],
    "sort": ["core/device"],
    "graph": ["sort"],
    "graph/build": ["graph"],
    "graph/arrays": ["graph/build"],
    "io/stream": ["core"],
    "io/parse": ["io/stream", "graph/build"],
    "io/formats": ["io/parse"],
    "io/write": ["io/parse"],
    "mst": ["graph"],
    "mst/boruvka": ["mst"],
    "mst/streaming": ["mst/boruvka", "graph/build"],
    "mst/spatial": ["mst/boruvka", "graph/build"],
    "mst/steiner": ["mst/boruvka", "graph/build"],
    "query": ["mst/boruvka", "graph/build"],
    "plot": ["query", "io/formats", "io/write"],
    "datasets": ["graph"],
    "pipeline": ["io/formats", "mst/streaming", "mst/spatial", "graph/arrays"],
    "api": ["pipeline", "plot", "datasets", "mst/steiner"],
    "tools": ["include"],
    "tests": ["api", "tools"],
}


def find_layer(path: Path) -> str | None:
    return next((str(parent) for parent in path.parents if str(parent) in LAYERS), None)


def get_module(path: Path) -> Path:
    return path.with_name(path.stem.removesuffix("_kernels"))


def collect_allowed_layers(layer: str) -> set[str]:
    return {layer}.union(*map(collect_allowed_layers, LAYERS[layer]))


def list_includes(path: Path) -> Iterator[Path]:
    """Yields the project's headers that `path` includes."""
    for name in re.findall(r'^\s*#\s*include\s*["<](.+?)[">]', path.read_text(), re.MULTILINE):
        candidates = (path.parent / name, Path(name), Path("include", name))
        if header := next((candidate for candidate in candidates if candidate.is_file()), None):
            yield Path(os.path.normpath(header))


def find_violations(paths: list[Path]) -> Iterator[str]:
    dependencies: dict[Path, set[Path]] = defaultdict(set)
    for path in paths:
        layer = find_layer(path)
        if layer is None:
            yield f"{path}: its directory is missing from LAYERS"
            continue
        for header in list_includes(path):
            if find_layer(header) not in collect_allowed_layers(layer):
                yield f"{path}: {layer}/ may not include {header}"
            if get_module(header) != get_module(path):
                dependencies[get_module(path)].add(get_module(header))
    try:
        graphlib.TopologicalSorter(dependencies).prepare()
    except graphlib.CycleError as error:
        yield "include cycle: " + " -> ".join(map(str, reversed(error.args[1])))


if __name__ == "__main__":
    sys.exit("\n".join(find_violations([Path(name) for name in sys.argv[1:]])) or 0)
