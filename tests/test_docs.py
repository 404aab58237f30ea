"""The manual's commands, code and links."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from hawkesbench.running import published
from helpers import ROOT, call

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def follow(page):
    """Run a page's commands in the working folder, ours within this process, and yield what each of ours prints."""
    for line in "".join(blocks(ROOT / "docs" / page, "sh")).splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "hawkesbench":
            quiet = ["wandb.mode=disabled"] * (arguments[0] == "run")
            yield call(*arguments, *quiet, status=int(line.endswith("# exits 1")))
        else:
            subprocess.run(line, shell=True, check=True)


def test_the_guide_leads_from_a_bug_to_a_figure(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "docs/guide", tmp_path / "docs/guide")
    monkeypatch.chdir(tmp_path)
    crashes, traceback, edges, _, tuning, _, scores, *_ = follow("guide.md")
    shown = blocks(ROOT / "docs/guide.md", "text")[0]
    assert all(part in crashes for part in shown.strip().split("..."))
    assert "past @ slopes" in traceback
    false = edges[edges.index("false edges:") : edges.index("missed edges:")].splitlines()[2:-1]
    assert {row.split()[-1] for row in false} == {"True"}
    assert "steps=" not in tuning
    assert "self_loops" in scores
    assert (tmp_path / "board/report/figures/recovery-weak-informed.pdf").read_bytes().startswith(b"%PDF")
    table = (tmp_path / "board/report/tables/leaderboard.tex").read_text()
    assert all(name in table for name in (r"descent\_tuned", "bayes", r"two\_stage"))
    assert pd.read_csv("kept/report/curves.csv").self_loops.iloc[-1] > 0.5


def test_the_page_on_outside_programs_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    list(follow("outside.md"))
    curves = pd.read_csv("outside/report/curves.csv")
    assert curves.options.str.contains("imported").all()
    assert (list(curves.method), list(curves.trials)) == (["my_program"] * 2, [3, 3])


def test_the_plugin_guide_runs(tmp_path):
    shutil.copytree(ROOT / "docs/example_plugin", tmp_path / "docs/example_plugin")
    # One published cell stands for all, to save the time of drawing them.
    cell = {"method": "two_stage", "scenario": "weak", "d": 16, "hints": "informed"}.items()
    published.pack(
        [record for record in published.records(method="two_stage") if cell <= record.items()],
        tmp_path / "docs/reference",
    )
    site = str(tmp_path / "site")
    env = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": site}
    env |= {"PIP_TARGET": site, "PIP_NO_INDEX": "1", "PIP_NO_BUILD_ISOLATION": "0"}  # To pip, 0 means no isolation.
    subprocess.run(["sh", "-ec", "".join(blocks(ROOT / "docs/plugins.md", "sh"))], cwd=tmp_path, env=env, check=True)
    assert set(pd.read_csv(tmp_path / "leaderboard/thresholds.csv").method) == {"mine", "two_stage"}
    pairs = pd.read_csv(tmp_path / "leaderboard/comparisons.csv").query("against == 'two_stage'")
    assert pairs.shared_trials.max() > 0
    assert pd.read_csv(tmp_path / "packaged/report/curves.csv").exact_rate[0] > 0.5


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_python_examples_run_and_links_lead_somewhere(page):
    names = {"__name__": __name__}
    for code in blocks(page, "python"):
        exec(code, names)
    for link, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / link if link else page
        assert target.exists(), link
        headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8")) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], link


def test_the_theory_page_names_real_functions_and_tests():
    for path, name in re.findall(r"`([\w/]+\.py):(\w+)`", (ROOT / "docs/theory.md").read_text("utf-8")):
        (file,) = [
            home / path
            for home in (ROOT / "bench/hawkesbench", ROOT / "methods/hawkesbench_methods", *ROOT.glob("tests/*/"))
            if (home / path).exists()
        ]
        assert re.search(rf"(def|class) {name}", file.read_text("utf-8"))
