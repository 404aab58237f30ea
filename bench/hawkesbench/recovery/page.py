"""The files of ``hawkesbench recover``: the edge list, GraphML and a page."""

import io
import re
import warnings
from pathlib import Path

import matplotlib
import networkx as nx
import numpy as np
from matplotlib.figure import Figure

from hawkesbench.recovery.fitting import Recovery
from hawkesbench.recovery.outputs import MARK, output_paths, require_free
from hawkesbench.reporting.files import png, write_csv, write_whole
from hawkesbench.reporting.pages import write_page
from hawkesbench.reporting.panels import STYLE
from hawkesbench.theory.adequacy import rescaled_gaps

_EDGES_DRAWN = 150
_NODES_DRAWN = 70
_LABELLED_UP_TO = 70
_EDGES_LISTED = 2000


def write_recovery(recovery: Recovery, out: Path) -> None:
    """Write the files that `output_paths` names."""
    require_free(out)
    table, graphml, page = output_paths(out)
    write_csv(table, recovery.edges)
    graph = nx.DiGraph()
    graph.add_nodes_from(
        (label, {"events": int(n)}) for label, n in zip(recovery.events.labels, recovery.events.counts, strict=True)
    )
    for edge in recovery.edges.dropna(axis=1, how="all").to_dict("records") if len(recovery.edges) else []:
        graph.add_edge(edge.pop("source"), edge.pop("target"), **edge)
    buffer = io.BytesIO()
    # XML cannot hold control characters at all.
    nx.write_graphml(
        nx.relabel_nodes(graph, lambda label: re.sub(r"[\x00-\x1f]", lambda m: repr(m[0])[1:-1], label)), buffer
    )
    write_whole(graphml, buffer.getvalue().replace(b"\n", f"\n{MARK}\n".encode(), 1))
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        pictures = {
            "graph": png(_graph(graph)),
            "matrix": png(_matrix(recovery)),
            "fit": png(_goodness_of_fit(recovery)),
        }
    write_page(
        page,
        "recovery.html",
        summary=recovery.summary,
        edges=recovery.edges[:_EDGES_LISTED],
        total=len(recovery.edges),
        **pictures,
    )
    write_whole(page, page.read_bytes().replace(b"\n", f"\n{MARK}\n".encode(), 1))


def _short(label: str) -> str:
    return label if len(label) <= 18 else f"{label[:8]}…{label[-9:]}"


def _graph(graph: nx.DiGraph) -> Figure:
    """The strongest edges, up to as many as can be read."""
    shown = nx.DiGraph()
    between = [edge for edge in graph.edges(data="branching_ratio") if edge[0] != edge[1]]
    for source, target, ratio in sorted(between, key=lambda edge: -edge[2]):
        if shown.number_of_edges() < _EDGES_DRAWN and len({source, target, *shown}) <= _NODES_DRAWN:
            shown.add_edge(source, target, width=0.6 + 3 * min(max(ratio, 0), 1))
    shown.add_nodes_from(
        graph if len(graph) <= _NODES_DRAWN else list(nx.nodes_with_selfloops(graph))[: _NODES_DRAWN - len(shown)]
    )
    figure = Figure(figsize=(11, 8 if len(shown) > 12 else 5), layout="constrained")
    drawn = f"the strongest {shown.number_of_edges()} of {len(between)} edges between nodes"
    axes = figure.add_subplot(title=f"Arrows run from source to target: {drawn}")
    if len(shown):
        # Nodes with no path between them are kept a fixed distance apart, or the layout would fling them away.
        hops = dict(nx.all_pairs_shortest_path_length(shown.to_undirected(), cutoff=4))
        distances = {a: {b: hops[a].get(b, 5) ** 0.6 for b in shown} for a in shown}
        places = nx.kamada_kawai_layout(shown, dist=distances) if len(shown) > 2 else nx.circular_layout(shown)
        fills = ["#ffd9a0" if graph.has_edge(node, node) else "#d5e5f7" for node in shown]
        nx.draw_networkx_nodes(shown, places, ax=axes, node_color=fills, node_size=420)
        widths = [width for *_, width in shown.edges(data="width")]
        nx.draw_networkx_edges(
            shown, places, ax=axes, width=widths, node_size=420, edge_color="#6b7688", connectionstyle="arc3,rad=0.08"
        )
        nx.draw_networkx_labels(shown, places, {node: _short(node) for node in shown}, ax=axes, font_size=8)
    axes.set_axis_off()
    return figure


def _matrix(recovery: Recovery) -> Figure:
    d, ratios = recovery.events.d, (recovery.weights / recovery.beta).tocoo()
    figure = Figure(figsize=(9, 7.8) if d > 12 else (6, 4.8), layout="constrained")
    axes = figure.add_subplot(
        xlabel="source", ylabel="target", xlim=(-0.5, d - 0.5), ylim=(d - 0.5, -0.5), aspect="equal"
    )
    side = max((400 if d > 12 else 230) / d, 3)
    top = max(ratios.data.max(initial=0), 1e-9) if ratios.nnz else 1
    marks = axes.scatter(
        ratios.col, ratios.row, c=ratios.data, s=side**2, marker="s", cmap="viridis_r", vmin=0, vmax=top, linewidths=0
    )
    figure.colorbar(marks, label="branching ratio", shrink=0.7)
    ticks = range(0, d, -(-d // _LABELLED_UP_TO))
    labels = [_short(recovery.events.labels[tick]) for tick in ticks]
    axes.set_xticks(ticks, labels, rotation=90, fontsize=7)
    axes.set_yticks(ticks, labels, fontsize=7)
    return figure


def _goodness_of_fit(recovery: Recovery) -> Figure:
    gaps = rescaled_gaps(recovery.states, *recovery.paper_fit)
    figure = Figure(figsize=(6, 5), layout="constrained")
    axes = figure.add_subplot(xlabel="expected quantile", ylabel="observed quantile of 1 - exp(-rescaled gap)")
    levels = np.linspace(0.005, 0.995, 100)
    for own in sorted(gaps.values(), key=len)[-40:]:
        axes.plot(levels, np.quantile(-np.expm1(-own), levels), color="#9db7d8", linewidth=0.6)
    if gaps:
        pooled = -np.expm1(-np.concatenate(list(gaps.values())))
        band = 1.36 / np.sqrt(len(pooled))
        axes.plot([], [], color="#9db7d8", label="single nodes (the 40 busiest)")
        axes.plot(levels, np.quantile(pooled, levels), color="#14457b", label="all nodes")
        axes.fill_between(levels, levels - band, levels + band, color="grey", alpha=0.3, label="95% band for all nodes")
        axes.legend()
    axes.plot([0, 1], [0, 1], "k--", linewidth=0.7)
    axes.set(xlim=(0, 1), ylim=(0, 1))
    return figure
