"""The backend's description. NetworkX imports it at start-up, so it imports nothing."""


def get_backend_info() -> dict[str, object]:
    details = {"additional_docs": "Every `algorithm` returns the result of Kruskal's."}
    return {
        "backend_name": "mstool",
        "project": "mstool",
        "package": "mstool",
        "short_summary": "Exact minimum spanning forests, on the GPU or the CPU.",
        "functions": {
            "maximum_spanning_edges": details,
            "maximum_spanning_tree": details,
            "minimum_spanning_edges": details,
            "minimum_spanning_tree": details,
        },
    }
