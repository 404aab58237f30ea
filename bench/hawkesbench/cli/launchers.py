"""What a launcher gives each job, and seeing that no submitted job is left running unannounced."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import psutil

from hawkesbench.machine import USABLE_SHARE, machine_cores
from hawkesbench.running.devices import require_device
from hawkesbench.running.job import Job


class Launcher:
    """``settings`` are those under ``hydra.launcher``."""

    def __init__(self, settings: dict[str, Any]) -> None:
        self._settings = settings
        self.kind = settings.get("_target_", "BasicLauncher").rpartition(".")[2].removesuffix("Launcher")

    def equip(self, job: Job, jobs: int) -> Job:
        """One of so many jobs, told its share of the machine; or `InputError` if its device will not be there."""
        assert job.cell.method is not None
        require_device(job.cell.method.load(), self._gpus())
        protocol = replace(job.protocol, neighbours=min(jobs, self._jobs_at_once(jobs)))
        if self.kind in ("Joblib", "Local") and protocol.cores is None:
            protocol = replace(protocol, cores=max(1, protocol.usable_cores() // protocol.neighbours))
        if protocol.memory_limit_gb is None and (granted := self._settings.get("mem_gb")):
            protocol = replace(protocol, memory_limit_gb=USABLE_SHARE * granted)
        return replace(job, protocol=protocol)

    @contextmanager
    def attending(self, home: Path) -> Iterator[None]:
        """Launch within this block. submitit gives up at the first lost job, and leaves the others to run on."""
        if self.kind not in ("Slurm", "Local"):
            yield
            return
        submitted = (_SlurmJobs if self.kind == "Slurm" else _LocalJobs)(home / ".submitit")
        former = signal.signal(signal.SIGTERM, signal.default_int_handler)
        try:
            yield
            submitted.wait()
        except BaseException:
            submitted.cancel()
            raise
        finally:
            signal.signal(signal.SIGTERM, former)

    def _jobs_at_once(self, jobs: int) -> int:
        """On one machine. A Slurm job has an allocation to itself."""
        if self.kind == "Joblib":
            import joblib

            return int(joblib.effective_n_jobs(self._settings["n_jobs"]))
        if self.kind == "Ray":
            return max(1, int(machine_cores() / (self._settings["ray"]["remote"].get("num_cpus") or 1)))
        return jobs if self.kind == "Local" else 1

    def _gpus(self) -> int | None:
        """How many a job will see, where it does not simply see this machine's."""
        if self.kind == "Ray":
            return max(1, int(self._settings["ray"]["remote"].get("num_gpus") or 0))
        if self.kind != "Slurm":
            return None
        requests = [self._settings.get(name) for name in ("gpus_per_node", "gpus_per_task", "gres")]
        counts = [str(request).rpartition(":")[2] for request in requests if request]
        return max((int(count) if count.isdigit() else 1 for count in counts), default=0)


class _Submitted:
    """submitit makes a folder for each job, named by its id, and leaves the job's result in it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def unfinished(self) -> list[str]:
        submitted = [path.parent for path in self._folder.glob("*/*_submitted.pkl")]
        return sorted(folder.name for folder in submitted if not any(folder.glob("*_result.pkl")))


class _SlurmJobs(_Submitted):
    def wait(self) -> None:
        from submitit import SlurmJob

        jobs: list[SlurmJob[Any]] = [SlurmJob(self._folder / "%j", name) for name in self.unfinished()]
        if running := [job for job in jobs if not job.done(force_check=job is jobs[0])]:
            names = " ".join(job.job_id for job in running)
            print(f"Waiting for the Slurm jobs {names}; Ctrl-C cancels them.", file=sys.stderr)
        for job in running:
            job.wait()

    def cancel(self) -> None:
        if not (names := self.unfinished()):
            return
        cancelled = False
        with suppress(OSError):
            cancelled = subprocess.run(["scancel", *names], check=False).returncode == 0
        news = "Cancelled the Slurm jobs" if cancelled else "Jobs may still be running. Stop them with: scancel"
        print(news, *names, file=sys.stderr)


class _LocalJobs(_Submitted):
    """A local job's id is that of the child process that runs it."""

    def wait(self) -> None:
        psutil.wait_procs(self._processes())

    def cancel(self) -> None:
        for process in self._processes():
            with suppress(psutil.Error):
                for member in [process, *process.children(recursive=True)]:
                    member.kill()

    def _processes(self) -> list[psutil.Process]:
        names = self.unfinished()
        return [child for child in psutil.Process(os.getpid()).children() if str(child.pid) in names]
