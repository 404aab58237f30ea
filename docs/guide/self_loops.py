"""The metric of docs/guide.md."""

import hawkesbench as hb


class SelfLoops(hb.Metric):
    """The share of the true self-loops that were found."""

    def measure(self, estimate: hb.Estimate, instance: hb.Instance) -> float | None:
        loops = instance.edges.diagonal()
        return estimate.edges.diagonal()[loops].mean() if loops.any() else None
