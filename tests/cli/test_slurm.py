"""``launcher=slurm``, against stand-ins for Slurm's commands."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

import hawkesbench as hb
from helpers import COMMAND, plugin
from jobs import wait_until

STALLS_ONCE = """
calls = hb.__dict__["calls"] = hb.__dict__.get("calls", 0) + 1
if calls == 3 and not os.path.exists("requeued"):
    open("stalled", "w").close()
    time.sleep(500)
"""


class Cluster:
    def __init__(self, folder):
        self.folder, self.queue, self.processes = folder, folder / "queue", []
        self.queue.mkdir()
        standin = Path(__file__).with_name("standin_slurm.py")
        for name in ("sbatch", "srun", "sacct", "scontrol", "scancel"):
            (self.queue / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" "{standin}" {name} "$@"\n')
            (self.queue / name).chmod(0o755)
        self.env = {**os.environ, "QUEUE": str(self.queue), "PATH": f"{self.queue}{os.pathsep}{os.environ['PATH']}"}

    def submit(self, *arguments):
        """Start a sweep of two jobs, and wait until they are queued."""
        plugin(self.folder, "mine", STALLS_ONCE, "device: str = 'cpu'")
        cell = ["method=mine.py", "scenario=poisson", "d=4,5", "trials=4", "workers=1", "ceiling_up_to=0"]
        driver = self._start([*COMMAND, "run", *cell, "wandb.mode=disabled", *arguments], {}, "driver")
        wait_until(lambda: len(list(self.folder.glob("results/hydra/*/.submitit/7_*/*_submitted.pkl"))) == 2)
        return driver

    def run(self, task):
        job = {"SLURM_JOB_ID": f"7_{task}", "SLURM_ARRAY_JOB_ID": "7", "SLURM_ARRAY_TASK_ID": str(task)}
        return self._start(["bash", self.queue / "script"], job, "job")

    def printed(self):
        return (self.folder / "driver.log").read_text()

    def states(self):
        return [path.read_text() for path in sorted(self.queue.glob("7_*"))]

    def _start(self, command, variables, log):
        with (self.folder / f"{log}.log").open("a") as output:
            process = subprocess.Popen(
                command,
                cwd=self.folder,
                env=self.env | variables,
                stdout=output,
                stderr=output,
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )
        self.processes.append(process)
        return process


@pytest.fixture
def cluster(tmp_path):
    cluster = Cluster(tmp_path)
    yield cluster
    for process in cluster.processes:
        process.kill()


def test_a_job_resumes_after_its_time_limit_and_a_lost_one_abandons_no_other(cluster):
    driver = cluster.submit("launcher=slurm", "hydra.launcher.mem_gb=2", "T_over_log_d=[20,1e7]")
    (cluster.queue / "7_0").write_text("NODE_FAIL")
    job = cluster.run(1)
    wait_until(lambda: (cluster.folder / "stalled").exists() and len(hb.load_results(cluster.folder / "results")) == 6)
    before = hb.load_results(cluster.folder / "results")
    # Slurm signals every process of the step, and not the batch script.
    for process in reversed(psutil.Process(job.pid).children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGUSR2)
    job.wait(120)
    assert cluster.states() == ["NODE_FAIL", "REQUEUED"]
    wait_until(lambda: "Waiting for the Slurm jobs 7_1" in cluster.printed())
    (cluster.folder / "requeued").touch()
    assert cluster.run(1).wait(240) == 0
    assert driver.wait(240) == 1
    assert "1 of 2 jobs did not finish" in cluster.printed()
    assert "Traceback" not in cluster.printed()
    after = hb.load_results(cluster.folder / "results")
    assert after.status.value_counts().to_dict() == {"ok": 4, "skipped": 4}
    assert set(before.finished) < set(after.finished)
    assert after.reason.dropna().str.endswith("the limit of 1.7 GB").all()


def test_ctrl_c_cancels_the_jobs(cluster):
    driver = cluster.submit("launcher=slurm_gpu", "method.device=cuda:0", "T_over_log_d=20")
    assert "#SBATCH --gpus-per-node=1" in (cluster.queue / "script").read_text()
    driver.send_signal(signal.SIGINT)
    assert driver.wait(120) == 130
    assert cluster.states() == ["CANCELLED"] * 2
    assert "Cancelled the Slurm jobs 7_0 7_1" in cluster.printed()
