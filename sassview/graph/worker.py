"""The Graphviz process: a line of JSON with DOT in, a line of JSON with positions out.

It runs apart because pygraphviz holds the interpreter lock, cannot be cancelled, and can crash.
"""

import json
import sys


def main() -> None:
    import pygraphviz

    for line in sys.stdin:
        graph = pygraphviz.AGraph(string=json.loads(line))
        graph.layout(prog="dot")
        frames, pending = {}, list(graph.subgraphs())
        while pending:
            cluster = pending.pop()
            frames[cluster.name] = cluster.graph_attr["bb"]
            pending += cluster.subgraphs()
        answer = {
            "size": graph.graph_attr["bb"],
            "boxes": {str(node): node.attr["pos"] for node in graph.nodes()},
            "links": {edge.attr["id"]: edge.attr["pos"] for edge in graph.edges(keys=False)},
            "frames": frames,
        }
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
