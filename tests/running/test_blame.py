"""Failures that are not the method's are not charged to it."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import hawkesbench as hb
from hawkesbench import machine
from hawkesbench.errors import explain
from hawkesbench.running.failures import outcome_of
from hawkesbench.running.room import Room
from helpers import plugin
from jobs import small_job, wait_until


def statuses(records):
    return [record["status"] for record in records]


WAITS_ONCE = """
if not os.path.exists({mark!r}):
    {setup}
    open({mark!r} + ".part", "w").write(str(os.getpid()))
    os.rename({mark!r} + ".part", {mark!r})
    {wait}
"""


@pytest.mark.parametrize(
    ("blow", "setup", "wait"),
    [
        (signal.SIGUSR2, "pass", "time.sleep(500)"),
        (signal.SIGTERM, "signal.signal(signal.SIGTERM, lambda *_: 1 / 0)", "time.sleep(500)"),
        (signal.SIGTERM, "import subprocess; tool = subprocess.Popen(['sleep', '500'])", "assert tool.wait() == 0"),
    ],
    ids=["plain", "with a handler", "with a program"],
)
def test_a_signal_to_all_processes_costs_no_trial(tmp_path, blow, setup, wait):
    mark = tmp_path / "mark"
    job = small_job(tmp_path, plugin(tmp_path, "mine", WAITS_ONCE.format(mark=str(mark), setup=setup, wait=wait)))
    with ThreadPoolExecutor(1) as background:
        running = background.submit(job.run)
        wait_until(mark.exists)
        os.killpg(os.getpgid(int(mark.read_text())), blow)
        assert statuses(running.result()) == ["ok"] * 3
    assert sum(path.read_text().count("\n") for path in tmp_path.glob("records/*")) == 3


BAD_SCENARIO = """
import os, signal
import numpy as np
import hawkesbench as hb
from hawkesbench.plugins.scenario import Law

class Bad(hb.Scenario):
    def draw(self, d, T, rng):
        if os.path.exists({mark!r}):
            {fault}
        network = hb.Network(1.0, np.zeros((d, d)), 1.0)
        return hb.Instance(hb.simulate(network, T, rng), network.edges)

    def law(self):
        return Law(1, 1, 0.2, 0.2)  # But it gives no network, which breaks the ceiling.
"""


@pytest.mark.parametrize("fault", ["1 / 0", "os.kill(os.getpid(), signal.SIGSEGV)"])
def test_a_failing_scenario_or_ceiling_counts_for_nothing_and_is_tried_again(tmp_path, fault):
    mark, scenario = tmp_path / "mark", tmp_path / "bad.py"
    scenario.write_text(BAD_SCENARIO.format(mark=str(mark), fault=fault))
    mark.touch()
    (record,) = small_job(tmp_path, "no_edges", scenario, trials=1).run()
    assert (record["status"], record["fault"], record.get("exact")) == ("skipped", "scenario", None)
    mark.unlink()
    method, ceiling = small_job(tmp_path, "no_edges", scenario, trials=1, ceiling_up_to=8).run()
    assert (method["status"], method["exact"]) == ("ok", True)
    assert (ceiling["status"], ceiling["fault"], ceiling.get("exact")) == ("skipped", "ceiling", None)


def test_a_forked_child_files_no_results(tmp_path):
    body = """
    import sys
    for ending in ("exit", "raise", "return"):
        if (child := os.fork()) == 0:
            if ending == "exit":
                sys.exit(7)
            assert ending == "return"
            return hb.Estimate(np.eye(4))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == {"exit": 7, "raise": 1, "return": 0}[ending]
    return hb.Estimate(np.zeros((4, 4)), diagnostics={"seen": len(events)})
    """
    records = small_job(tmp_path, plugin(tmp_path, "mine", body), trials=4).run()
    plain = small_job(tmp_path, "no_edges", trials=4).run()
    assert all(record["exact"] for record in records)
    assert [record["diagnostics"]["seen"] for record in records] == [record["events"] for record in plain]


def test_a_worker_that_holds_the_gil_dies_with_its_parent(tmp_path):
    mark = tmp_path / "mark"
    body = WAITS_ONCE.format(mark=str(mark), setup="import ctypes", wait="ctypes.PyDLL(None).sleep(500)")
    code = f"from jobs import small_job; small_job({str(tmp_path)!r}, {str(plugin(tmp_path, 'mine', body))!r}).run()"
    with subprocess.Popen([sys.executable, "-c", code], cwd=os.path.dirname(sys.modules["jobs"].__file__)) as parent:
        wait_until(mark.exists)
        worker = psutil.Process(int(mark.read_text()))
        parent.kill()
    assert all(alive.status() == psutil.STATUS_ZOMBIE for alive in psutil.wait_procs([worker], timeout=5)[1])


@pytest.mark.parametrize(
    ("line", "files"),
    [
        ("0::/job/step", {"job/step/memory.max": "max", "job/memory.max": "2000"}),
        ("4:cpu,memory:/seen/from/outside", {"memory/memory.limit_in_bytes": "2000"}),
    ],
)
def test_the_limit_of_a_control_group_is_found(tmp_path, line, files):
    for name, text in {"../../../proc/self/cgroup": f"3:pids:/\n{line}", **files}.items():
        path = (tmp_path / "sys/fs/cgroup" / name).resolve()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text + "\n")
    assert list(machine.cgroup_limits(tmp_path)) == [2000]


def test_a_trial_has_the_same_memory_under_any_launcher(tmp_path, monkeypatch):
    monkeypatch.setenv("SLURM_MEM_PER_NODE", "1000")
    assert machine.machine_memory() == 1000 * 2**20
    body = "hoard = np.ones(int(4e7)); time.sleep(0.5)"
    method = plugin(tmp_path, "mine", body, "def memory(self, d, events): return 1e9 * (events > 1000)")
    for name, sharing in {"alone": {}, "crowded": {"neighbours": 2, "workers": 2, "cores": 1}}.items():
        job = small_job(tmp_path / name, method, lengths=[20.0, 2000.0], trials=1, **sharing)
        assert statuses(job.run()) == ["ok", "skipped"]


def test_one_worker_has_the_gpu(tmp_path):
    method = plugin(tmp_path, "mine", "pass", "device: str = 'cpu'")
    for device, workers in (("cpu", 2), ("cuda", 1), ("torch:cuda:1", 1)):
        job = small_job(tmp_path, method, options={"device": device}, workers=None, cores=2)
        with Room(job.cell, job.protocol).shift(T=10, trials=9, alone=False) as shift:
            assert shift.workers == workers


def raised(error):
    try:
        raise error
    except Exception as caught:
        return caught


def test_running_out_of_memory_in_pytorch_is_memory():
    import torch

    with pytest.raises(RuntimeError) as refusal:
        torch.empty(2**55)
    errors = [torch.cuda.OutOfMemoryError("Tried to allocate 2 GiB"), refusal.value, RuntimeError("bad shape")]
    assert statuses(outcome_of(raised(error)) for error in errors) == ["memory", "memory", "error"]


def test_any_error_can_be_printed():
    class Unspeakable(Exception):
        def __str__(self):
            raise TypeError

    for error in (ValueError("caf\udce9"), hb.Skip("\ud800"), Unspeakable()):
        assert all(text.encode() for text in outcome_of(raised(error)).values())
    assert explain(raised(ValueError("caf\udce9"))).startswith(r"ValueError: caf\udce9 (test_blame.py, line")
