import numpy as np
import pytest

import hawkesbench as hb
from hawkesbench.kernels import estimate_decay
from helpers import draw


@pytest.mark.parametrize(
    "scenario", ["weak", "quiet", "inhibition", "drifting", "phased", "short_sequences", "rounded"]
)
def test_the_decay_is_found_through_each_trouble(scenario):
    assert estimate_decay(draw(scenario, 12, 4000, 0).events) == pytest.approx(1, rel=0.25)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_the_decay_follows_the_unit_of_time(unit):
    events = draw("weak", 8, 2000, 0).events
    scaled = hb.Events(events.times * unit, events.nodes, 8, events.T * unit)
    assert estimate_decay(scaled) * unit == pytest.approx(estimate_decay(events), rel=0.02)


@pytest.mark.parametrize("theta", [[[20.0]], [[0, 20.0], [20.0, 0]]], ids=["a self-loop", "a mutual pair"])
def test_the_decay_is_found_with_no_one_way_edge(theta):
    assert estimate_decay(hb.simulate(hb.Network(0.5, theta, 50.0), 4000.0, 0)) == pytest.approx(50, rel=0.15)


def test_independent_streams_give_their_rate():
    events = hb.simulate(hb.Network(3.0, np.zeros((6, 6)), 1.0), 2000.0, 0)
    assert estimate_decay(events) == pytest.approx(3, rel=0.05)
