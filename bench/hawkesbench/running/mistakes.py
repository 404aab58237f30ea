"""The edges that an estimate has wrong."""

import numpy as np
import pandas as pd
from scipy import sparse

from hawkesbench.plugins.estimate import Estimate
from hawkesbench.plugins.scenario import Instance


def wrong_edges(estimate: Estimate, instance: Instance) -> dict[str, pd.DataFrame]:
    """The "false" and the "missed" edges among the scored pairs, with the highest scores first."""
    found, truth = estimate.edges, sparse.csr_array(instance.edges, dtype=bool)
    tables = {}
    for kind, wrong in (("false", found > truth), ("missed", truth > found)):
        if instance.unscored is not None:
            wrong = wrong > sparse.csr_array(instance.unscored, dtype=bool)
        targets, sources = wrong.nonzero()
        labels = np.array(instance.events.labels)
        table = pd.DataFrame({"source": labels[sources], "target": labels[targets]})
        if len(table):
            columns = {"score": estimate.scores, "weight": estimate.weights, "true_ratio": instance.ratios}
            for name, matrix in columns.items():
                if matrix is not None:
                    table[name] = sparse.csr_array(matrix)[targets, sources]
            table["reverse_is_true"] = truth[sources, targets]
            table = table.sort_values("score", ascending=False, kind="stable")
        tables[kind] = table
    return tables
