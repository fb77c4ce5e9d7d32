"""The Steiner baseline: prints rustworkx's time and tree weight for an edge list and terminals."""

import importlib
import json
import sys
import time
from pathlib import Path

rustworkx = importlib.import_module("rustworkx")
rows = [line.split() for line in Path(sys.argv[1]).read_text().splitlines()[1:]]
ids = sorted({int(vertex) for row in rows for vertex in row[:2]})
indices = {str(vertex): index for index, vertex in enumerate(ids)}
graph = rustworkx.PyGraph()
graph.extend_from_weighted_edge_list([(indices[u], indices[v], float(w)) for u, v, w in rows])
terminals = [indices[vertex] for vertex in Path(sys.argv[2]).read_text().split()]
start = time.perf_counter()
tree = rustworkx.steiner_tree(graph, terminals, float)
solve_ms = (time.perf_counter() - start) * 1e3
print(json.dumps({"total_weight": sum(tree.edges()), "timings_ms": {"solve": solve_ms}}))
