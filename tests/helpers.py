"""What several test files share."""

import contextlib
import io
import math
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import strategies

import hawkesbench as hb
from hawkesbench.cli.main import main

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared" / "data"
COMMAND = [sys.executable, "-m", "hawkesbench"]
SWEEP = ["run", "-m", "method=bayes,two_stage", "d=6,12", "trials=12"]
BLIND = hb.Hints(beta=1.0)
VARYING = ["finished", "seconds", "simulate_seconds", "threads"]
NEEDS_GPU = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="PyTorch finds no GPU")]
TORCH_DEVICES = ["torch:cpu", pytest.param("cuda", marks=NEEDS_GPU)]


def cli(*arguments, cwd=None, status=0, prefix=(), env=None):
    """Run the real command in its own process; return all that it printed."""
    done = subprocess.run(
        [*prefix, *COMMAND, *map(str, arguments)], cwd=cwd, env=env, capture_output=True, text=True, timeout=500
    )
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done.stdout + done.stderr


def call(*arguments, status=0):
    """Run a command within this process, which saves its start-up; return all that it printed."""
    printed = io.StringIO()
    with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
        assert main([*map(str, arguments)]) == status, printed.getvalue()
    return printed.getvalue()


def draw(scenario, d, T_over_log_d, seed, **options):
    return hb.load_scenario(scenario, **options).draw(d, T_over_log_d * math.log(d), np.random.default_rng(seed))


def wrong_edges(estimate, edges):
    return (estimate.edges != edges).nnz


def outcomes(*folders):
    """The stored trials, without what depends on the clock or the machine."""
    return hb.load_results(*folders).drop(columns=VARYING, errors="ignore")


def plugin(folder, name, body, options=""):
    """Write a method whose `recover` is ``body``, followed by returning the empty graph."""
    path = folder / f"{name}.py"
    path.write_text(
        "import os, signal, time\nfrom dataclasses import dataclass\nimport numpy as np\nimport hawkesbench as hb\n\n"
        f"@dataclass(frozen=True)\nclass Mine(hb.Method):\n    {options}\n    def recover(self, events, hints):\n"
        + textwrap.indent(textwrap.dedent(body), " " * 8)
        + "\n        return hb.Estimate(np.zeros((events.d, events.d)))\n"
    )
    return path


@strategies.composite
def small_events(draw, sequences=1):
    """A few events on a coarse grid, so that ties, silent nodes and events at the ends are common."""
    d, parts = draw(strategies.integers(1, 5)), []
    for _ in range(draw(strategies.integers(1, sequences))):
        T = draw(strategies.sampled_from([1.0, 8.0, 512.0]))
        rows = draw(strategies.lists(strategies.tuples(strategies.integers(0, 32), strategies.integers(0, d - 1))))
        x0 = draw(strategies.lists(strategies.floats(0, 3), min_size=d, max_size=d))
        parts.append(hb.Events([T * tick / 32 for tick, _ in rows], [node for _, node in rows], d, T, x0))
    return parts[0] if len(parts) == 1 else hb.Events.join(parts)


def wrong(estimate, instance):
    """Scored pairs whose edge or sign is wrong."""
    differs = estimate.signs.toarray() != instance.signs.toarray()
    return int((differs if instance.unscored is None else differs & (instance.unscored.toarray() == 0)).sum())


def between(estimate):
    return [pair for pair in np.argwhere(estimate.edges.toarray()).tolist() if pair[0] != pair[1]]
