"""From events to correlograms."""

import logging
from dataclasses import dataclass

import numpy as np
from scipy import sparse

import hawkesbench as hb
from hawkesbench_methods.bayes.pairs.correlograms import Correlograms, correlate
from hawkesbench_methods.bayes.pairs.period import cut_into_cycles
from hawkesbench_methods.bayes.pairs.scan import scan
from hawkesbench_methods.bayes.pairs.trains import Clock, Trains, clock_of, trains_of


@dataclass(frozen=True, eq=False)
class Observation:
    """``reach`` is as in `correlate`, and ``period`` and ``metronomes`` as in `Cycles`."""

    mended: hb.kernels.Mended
    clock: Clock
    reach: sparse.csr_array | None
    period: float | None
    metronomes: tuple[int, ...]
    trains: Trains
    data: Correlograms


def observe(events: hb.Events, seed: int) -> Observation:
    logging.getLogger("hawkesbench").info("Counting the coincidences of %d nodes", events.d)
    mended = hb.kernels.mend(events)
    clock = clock_of(mended.events, mended.resolutions)
    rng = np.random.default_rng(seed)
    in_cycles, period, metronomes = cut_into_cycles(mended.events, mended.resolutions, rng)
    trains = trains_of(in_cycles, clock, rng)
    lags, reach = scan(trains, events.d, events.links)
    return Observation(mended, clock, reach, period, metronomes, trains, correlate(trains, events.d, lags, reach))
