import os
import subprocess
import sys

import pytest

HEAD = "from hawkesbench.kernels import compiled\n"


def run(folder, **variables):
    code = "import caller; print(caller.outer(), sum(caller.outer.stats.cache_hits.values()))"
    env = {**os.environ, "PYTHONDONTWRITEBYTECODE": "1", **variables}
    return subprocess.check_output([sys.executable, "-c", code], cwd=folder, env=env, text=True).split()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "limits.py").write_text("STEP = 10")
    (tmp_path / "callee.py").write_text(f"{HEAD}@compiled()\ndef inner(): return 1")
    imports = "from callee import inner\nfrom limits import STEP\n"
    (tmp_path / "caller.py").write_text(f"{HEAD}{imports}@compiled()\ndef outer(): return inner() + STEP")
    return tmp_path


def test_the_cache_is_used_until_a_callee_or_a_constant_in_another_file_changes(folder):
    assert [run(folder), run(folder)] == [["11", "0"], ["11", "1"]]
    (folder / "callee.py").write_text(f"{HEAD}@compiled()\ndef inner(): return 2")
    assert run(folder) == ["12", "0"]
    (folder / "limits.py").write_text("STEP = 20")
    assert run(folder) == ["22", "0"]


def test_code_runs_where_no_cache_can_be_written(folder):
    # A file in each folder's place stops even root.
    (folder / "__pycache__").touch()
    blocked = str(folder / "__pycache__")
    assert run(folder, HOME=blocked, XDG_CACHE_HOME=blocked, NUMBA_CACHE_DIR=blocked) == ["11", "0"]
