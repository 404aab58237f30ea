import numpy as np
import pytest

import hawkesbench as hb
import twins
from helpers import TORCH_DEVICES, draw

HINTS = hb.Hints(1.0, 2, 0.2)


@pytest.mark.parametrize("device", ["cpu", *TORCH_DEVICES])
@pytest.mark.parametrize(
    "options",
    [{"h": 0.1, "R": 50, "m": 4}, {"h": 0.25, "R": 1.5, "m": 3}, {"h": 0.1, "m": 99}, {"scaling": "paper"}, {}],
    ids=["unclipped", "clipped", "m above d", "paper", "defaults"],
)
def test_it_is_equations_1_to_4(options, device):
    events = draw("weak", 7, 100, 1).events
    estimate = hb.load_method("two_stage", device=device, **options).recover(events, HINTS)
    used = estimate.diagnostics
    candidates, y, edges = twins.two_stage(events, 1.0, 0.2, used["h"], used["R"], used["m"])
    assert edges.any()
    assert np.array_equal(used["candidates"].toarray(), candidates)
    assert used["coefficients"].toarray() == pytest.approx(y, abs=2e-6)
    assert np.array_equal(estimate.edges.toarray(), edges)
    assert all(
        used[name] == min(options[name], 7 if name == "m" else 99) for name in ("h", "R", "m") if name in options
    )


def test_twin_nodes_share_their_weight_when_the_gram_matrix_is_singular():
    source, target = hb.simulate(hb.Network(1.0, [[0, 0], [0.6, 0]], 1.0), 3000.0, 0).by_node()
    nodes = np.repeat([0, 1, 2], [len(source), len(source), len(target)])
    events = hb.Events(np.concatenate([source, source, target]), nodes, 4, 3000.0)
    weights = hb.load_method("two_stage", m=4).recover(events, HINTS).weights.toarray()
    assert weights[2] == pytest.approx([0.27, 0.27, 0, 0], abs=0.04)
    assert weights[2, 0] == pytest.approx(weights[2, 1], rel=1e-3)
    assert not weights[3].any()


def test_it_skips_without_the_papers_hints():
    with pytest.raises(hb.Skip, match="theta_min"):
        hb.load_method("two_stage").recover(draw("weak", 4, 10, 0).events, hb.Hints(beta=1.0))
