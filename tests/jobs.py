"""Running one small job within the test's own process."""

import time

from hawkesbench.running.cell import Choice
from hawkesbench.running.job import Job
from hawkesbench.running.protocol import Protocol


def small_job(out, method, scenario="poisson", hints="informed", lengths=(20.0,), options=None, cut="own", **protocol):
    protocol = Protocol(str(out), **{"trials": 3, "ceiling_up_to": 0, "workers": 1, **protocol})
    choices = Choice.named("method", method, options), Choice.named("scenario", scenario)
    return Job.checked(*choices, hints, 4, "auto" if lengths == "auto" else list(lengths), protocol, cut)


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)
