"""Result folders of made-up records, whose true thresholds are known."""

import hashlib
import json
import math

import numpy as np
from scipy.special import expit


def records(method="mine", c50=400, *, d=16, lengths=(200, 300, 400, 600, 900), trials=20, outcome=None, **fields):
    """The records of one curve. Curves share each trial's luck, as real ones do. ``fields`` go into every record."""
    identity = {"method": method, "method_options": {}, "method_changes": "", "method_code": "a" * 10, "cut": "own"}
    identity |= {"scenario": "made_up", "scenario_options": {}, "scenario_changes": "", "scenario_code": "r1"}
    identity |= {"hints": "informed", "d": d, "finished": 1.0, "phase": "main", **fields}
    identity.setdefault("curve", hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:16])
    for length in lengths:
        luck = np.random.default_rng([d, int(length)]).random(trials)
        chance = expit(6 * math.log(length / c50))
        for trial in range(trials):
            exact = bool(luck[trial] < chance)
            f1 = 1.0 if exact else round(0.5 + 0.4 * chance * luck[trial], 4)
            record = {"format": 1, "seed": 0, "T_over_log_d": float(length), "T": length * math.log(d), "trial": trial}
            record |= {"status": "ok", "exact": exact, "separable": bool(luck[trial] < 2 * chance), "f1": f1}
            record |= {"f1_all_edges": 0.2, "auroc": f1, "seconds": length * (1 + luck[trial]) / c50, **identity}
            yield record | (outcome(length, trial) if outcome else {})


def store(folder, *curves):
    """Write each curve's records to its own file of ``folder``, and return the folder."""
    (folder / "records").mkdir(parents=True, exist_ok=True)
    for curve in map(list, curves):
        with (folder / "records" / f"{curve[0]['curve']}-made.jsonl").open("a") as file:
            file.writelines(json.dumps(record) + "\n" for record in curve)
    return folder
