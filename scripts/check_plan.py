"""Compare `plan` with simulation, on settings that played no part in making its formula.

python scripts/check_plan.py
"""

from typing import Any

import hawkesbench as hb
from hawkesbench.reporting.summaries import with_interval

SETTINGS: list[dict[str, Any]] = [
    {"d": 10, "k": 1, "theta_min": 0.3, "mu": 0.5, "success": 0.9},
    {"d": 24, "k": 5, "theta_min": 1.5, "mu": 2.0, "beta": 10.0, "success": 0.8},
    {"d": 50, "k": 3, "theta_min": 0.1, "mu": (0.1, 0.4), "beta": 0.5, "success": 0.5},
    {"d": 80, "k": 1, "theta_min": 0.5, "mu": 0.01, "success": 0.9},
    {"d": 200, "k": 2, "theta_min": 0.6, "mu": (0.2, 1.0), "beta": 2.0, "success": 0.7},
    {"d": 96, "k": 2, "theta_min": 0.3, "mu": 0.3, "success": 0.9, "method": "two_stage"},
]

if __name__ == "__main__":
    for setting in SETTINGS:
        answer = hb.plan(**setting, verify=True)
        assert answer.simulated
        ratio = answer.T / answer.simulated[0]
        print(f"{setting}: planned {answer.T:.0f}, simulated {with_interval(*answer.simulated)}, ratio {ratio:.2f}")
