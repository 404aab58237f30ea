"""What `recover` returns."""

import html
import io
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from hawkesbench.errors import InputError
from hawkesbench.files import write_whole
from hawkesbench.reading.cells import label, listing
from hawkesbench.recovery.evidence import weigh
from hawkesbench.recovery.findings import Findings
from hawkesbench.recovery.inspection import what_was_read, what_was_wrong
from hawkesbench.recovery.outputs import MARK, output_paths, require_free
from hawkesbench.recovery.verdict import against_truth, long_enough, what_was_found
from hawkesbench.reporting.spreadsheets import write_csv

if TYPE_CHECKING:
    import networkx
    from matplotlib.axes import Axes

# A screenful, in a notebook.
_ROWS_SHOWN = 30


class Recovery(Findings):
    """What `recover` found: ``edges`` is the table of edges, and ``estimate`` all that the method gave."""

    @cached_property
    def _sentences(self) -> dict[str, list[str]]:
        return {
            "read": what_was_read(self),
            "flaws": what_was_wrong(self),
            "found": what_was_found(self),
            "verdict": [*long_enough(self), *against_truth(self)],
        }

    @property
    def summary(self) -> list[str]:
        """Plain sentences: what was read, what was found, and whether the recording was long enough."""
        return [line for lines in self._sentences.values() for line in lines]

    def save(self, out: str | Path = "edges.csv") -> list[Path]:
        """Write the edge list, and GraphML and the page beside it. Only earlier output of this kind is replaced."""
        from hawkesbench.recovery.page import write_recovery_page

        out = Path(out).expanduser()
        require_free(out)
        table, graphml, page = output_paths(out)
        write_csv(table, self.edges)
        write_whole(graphml, self._graphml())
        write_recovery_page(self, self._sentences, page)
        return [table, graphml, page]

    def to_networkx(self) -> networkx.DiGraph:
        """Every node, with its number of ``events``; each edge runs from source to target, with its row's values."""
        import networkx

        graph = networkx.DiGraph()
        for name, count in zip(self.events.labels, self.events.counts.tolist(), strict=True):
            graph.add_node(name, events=count)
        for row in self.edges.to_dict("records"):
            source, target = row.pop("source"), row.pop("target")
            graph.add_edge(source, target, **{name: value for name, value in row.items() if not np.isnan(value)})
        return graph

    def plot_edge(self, source: object, target: object, axes: Axes | None = None) -> Axes:
        """Draw the correlogram of any pair of nodes, with the fitted kernel and what the model expects with no edge."""
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.subplots(layout="constrained")[1]
        source_node, target_node = self._node(source), self._node(target)
        evidence = weigh(self, target_node, source_node)
        axes.stairs(evidence.rate, evidence.lags, fill=True, color="#b9c6d8", label="observed")
        axes.stairs(evidence.rate_without, evidence.lags, baseline=None, color="#1c2330", label="expected with no edge")
        if evidence.sign:
            colour = "#c8401e" if evidence.sign > 0 else "#1f66b8"
            with_kernel = evidence.rate_without + evidence.kernel
            axes.stairs(with_kernel, evidence.lags, baseline=None, color=colour, label="that, plus the fitted kernel")
        axes.axvline(0, color="grey", linewidth=0.6)
        title = (
            f"source {self.names[source_node]}, target {self.names[target_node]}; shows in halves: {evidence.halves}"
        )
        axes.set_title(title, parse_math=False)
        unit = self.recording.clock.unit or "time units"
        axes.set(xlabel=f"lag after an event of the source ({unit})", ylabel="rate of the target")
        axes.legend()
        return axes

    def __repr__(self) -> str:
        return "\n".join(self.summary)

    def _repr_html_(self) -> str:
        """The class keeps a notebook from typesetting a label as mathematics."""
        lines = "".join(f"<li>{html.escape(line)}</li>" for line in self.summary)
        table = self.edges.to_html(index=False, max_rows=_ROWS_SHOWN, na_rep="", float_format="{:.4g}".format)
        return f'<div class="tex2jax_ignore mathjax_ignore"><ul>{lines}</ul>{table}</div>'

    def _node(self, name: object) -> int:
        if label(name) not in self.events.labels:
            raise InputError(f"there is no node {name!r}. The nodes are: {listing(self.names, most=20)}")
        return self.events.labels.index(label(name))

    def _graphml(self) -> bytes:
        """XML cannot hold control characters, so the nodes go by `names`."""
        import networkx

        graph = networkx.relabel_nodes(self.to_networkx(), dict(zip(self.events.labels, self.names, strict=True)))
        buffer = io.BytesIO()
        networkx.write_graphml(graph, buffer)
        return buffer.getvalue().replace(b"\n", f"\n{MARK}\n".encode(), 1)
