"""A stored trial is reused until, and only until, something that could alter it changes."""

import shutil
import subprocess
import sys
import time

import pytest

import hawkesbench as hb
from hawkesbench.plugins.fingerprint import fingerprint
from hawkesbench.plugins.syntax import summarise
from helpers import ROOT, plugin
from jobs import small_job


def own_hash(path):
    return fingerprint(hb.load_method(path)).own


def test_the_fingerprint_follows_code_and_helpers_but_not_comments(tmp_path):
    def hash_of(name, body, helper):
        (tmp_path / name).mkdir()
        (tmp_path / name / "beside.py").write_text(helper)
        return own_hash(plugin(tmp_path / name, "mine", f"import beside\n{body}"))

    first = hash_of("a", "x = 1", "y = 1")
    assert hash_of("b", "x = (1)  # A remark.", '"""Words."""\ny = 1') == first
    assert len({first, hash_of("c", "x = 2", "y = 1"), hash_of("d", "x = 1", "y = 2")}) == 3


@pytest.mark.parametrize("statement", ["from lab.deep.part import y", "__import__('lab.deep.' + 'part'); import lab"])
def test_it_covers_each_init_of_a_package(tmp_path, statement):
    files = [tmp_path / "lab" / name for name in ("__init__.py", "deep/__init__.py", "deep/part.py")]
    files[1].parent.mkdir(parents=True)
    for file in files:
        file.write_text("import importlib\ny = importlib.import_module" + "('math')" * ("__import__" in statement))
    method = plugin(tmp_path, "mine", statement)
    hashes = [own_hash(method)]
    for file in files:
        file.write_text(file.read_text() + "\nz = 2")
        hashes.append(own_hash(method))
    assert len(set(hashes)) == 4


def test_it_covers_declared_files_and_folders(tmp_path):
    method = plugin(tmp_path, "mine", "pass", "def files(self): return ['weights.bin', 'tools']")
    with pytest.raises(hb.InputError, match=r"declares the file weights\.bin"):
        own_hash(method)
    (tmp_path / "tools").mkdir()
    (tmp_path / "weights.bin").write_text("")
    hashes = []
    for name, content in [("weights.bin", "1"), ("weights.bin", "2"), ("tools/fit", "1"), ("tools/fit", "2")]:
        (tmp_path / name).write_text(content)
        hashes.append(own_hash(method))
    assert len(set(hashes)) == 4


def test_the_hash_of_code_is_the_same_under_every_python():
    source = b"""
async def f(a, /, b=1.5, *c, d: 'x' = u'\\u0cf3', **e):
    '''Words.'''
    return f"{a!r:>{b}} {e['k']}", lambda: [x async for x, in c if x]
class C(int, metaclass=type): pass
"""
    assert summarise(source).digest[:12] == "f60a114efad9"


EDITS = """
import sys
from pathlib import Path
from hawkesbench.running.cell import Cell, Choice

def keys():
    weak = Choice("scenario", "weak")
    return [Cell(method, weak, "informed", 8).identity["curve"] for method in (Choice("method", "two_stage"), None)]

for name in sys.argv[1:]:
    before = keys()
    with Path(name).open("a") as file:
        file.write("# A remark.\\n")
    assert keys() == before
    with Path(name).open("a") as file:
        file.write("TOLERANCE = 1e-3\\n")
    print(name, *(old != new for old, new in zip(before, keys())))
"""


def test_a_kernel_a_scenario_or_a_metric_changes_the_key_but_the_report_does_not(tmp_path):
    for package in ("bench/hawkesbench", "methods/hawkesbench_methods"):
        shutil.copytree(ROOT / package, tmp_path / package.split("/")[1], ignore=shutil.ignore_patterns("__pycache__"))
    # Whether the method's key changes, and whether the ceiling's does.
    expected = {
        "hawkesbench/kernels/likelihood.py": "True True",
        "hawkesbench/model/clusters.py": "True True",
        "hawkesbench/scenarios/paper_class.py": "True True",
        "hawkesbench/analysis/metrics.py": "True False",
        "hawkesbench/plugins/refit.py": "True False",
        "hawkesbench/theory/genie.py": "False True",
        "hawkesbench_methods/__init__.py": "True False",
        "hawkesbench_methods/adm4.py": "False False",
        "hawkesbench/cli/run.py": "False False",
        "hawkesbench/reporting/spreadsheets.py": "False False",
    }
    printed = subprocess.check_output([sys.executable, "-c", EDITS, *expected], cwd=tmp_path, text=True)
    assert dict(line.split(" ", 1) for line in printed.splitlines()) == expected


def test_code_edited_during_a_sweep_is_never_stored_under_the_old_key(tmp_path):
    (tmp_path / "late.py").write_text("FOUND = 0")
    body = f"""
    calls = hb.__dict__["calls"] = hb.__dict__.get("calls", 0) + 1
    if calls == 3 and "0" in open({str(tmp_path / "late.py")!r}).read():
        time.sleep(1)
        open({str(tmp_path / "late.py")!r}, "w").write("FOUND = 1.")
    if calls >= 3:
        import late
        return hb.Estimate(late.FOUND * np.eye(4))
    """
    method = plugin(tmp_path, "mine", body)
    with pytest.raises(hb.InputError, match=r"late\.py was edited during the sweep"):
        small_job(tmp_path, method, trials=5).run()
    old = hb.load_results(tmp_path)
    assert old.exact.all()
    new = small_job(tmp_path, method, trials=5).run()
    assert sum(not record["exact"] for record in new) == 3
    assert new[0]["curve"] not in set(old.curve)


def test_a_job_that_starts_after_an_edit_stops_unless_that_was_a_comment(tmp_path):
    method = plugin(tmp_path, "mine", "pass")
    job = small_job(tmp_path, method)
    job.pin()
    plugin(tmp_path, "mine", "return hb.Estimate(np.eye(4))")
    with pytest.raises(hb.InputError, match="edited"):
        job.run()
    plugin(tmp_path, "mine", "pass  # As before.")
    assert all(record["exact"] for record in job.run())


def test_rerun_runs_each_trial_once_more(tmp_path):
    def times(**protocol):
        return {record["finished"] for record in small_job(tmp_path, "no_edges", **protocol).run()}

    first = times()
    assert times() == first
    time.sleep(0.01)
    now = time.time()
    second = times(reuse_from=now)
    assert min(second) > max(first)
    assert times(reuse_from=now) == second


def test_the_cut_is_part_of_the_key_and_a_decay_is_lent(tmp_path):
    own, refit = (small_job(tmp_path, "correlation", "weak", "none", cut=cut).run() for cut in ("own", "refit"))
    assert {record["status"] for record in own + refit} == {"ok"}
    assert [(part[0]["cut"], part[0]["cut_used"]) for part in (own, refit)] == [("own", "own"), ("refit", "refit")]
    assert own[0]["curve"] != refit[0]["curve"]
    assert own[0]["events"] == refit[0]["events"]
