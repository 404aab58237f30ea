"""Compare `plan` with simulation, on settings that played no part in making its formula.

python scripts/check_plan.py
"""

from typing import Any

import hawkesbench as hb
from hawkesbench.reporting.summaries import with_interval

SETTINGS: list[dict[str, Any]] = [
    {"d": 12, "k": 2, "theta_min": 0.35, "mu": 0.2, "success": 0.9},
    {"d": 30, "k": 4, "theta_min": 0.9, "mu": 8.0, "beta": 5.0, "success": 0.8},
    {"d": 40, "k": 2, "theta_min": 0.03, "mu": (0.01, 0.1), "beta": 0.1, "success": 0.5},
    {"d": 60, "k": 2, "theta_min": 0.4, "mu": 0.02, "success": 0.9},
    {"d": 300, "k": 1, "theta_min": 1.5, "mu": (0.5, 1.5), "beta": 3.0, "success": 0.7},
    {"d": 80, "k": 1, "theta_min": 0.3, "mu": 0.6, "success": 0.9, "method": "two_stage"},
]

if __name__ == "__main__":
    for setting in SETTINGS:
        answer = hb.plan(**setting, verify=True)
        assert answer.simulated
        ratio = answer.T / answer.simulated[0]
        print(f"{setting}: planned {answer.T:.0f}, simulated {with_interval(*answer.simulated)}, ratio {ratio:.2f}")
