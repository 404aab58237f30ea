"""The report's page, figures and tables, as a reader meets them."""

import os
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import hawkesbench as hb
from browser import opened, settle
from hawkesbench import figures
from hawkesbench.reporting import gallery, looks
from hawkesbench.reporting.report_page import write_report_page
from hawkesbench.reporting.selection import select
from helpers import ROOT, call, cli
from stored import records, store

ODD = "<b>50%_$x$ & \\y{\ud800</script>"
SHOWN = "<b>50%_$x$ & \\y{\\ud800</script>"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    def failing(length, trial):
        return {"status": "error", "exact": False, "reason": ODD, "replay": "hawkesbench trial trial=0"}

    return store(
        tmp_path_factory.mktemp("results"),
        records("quick", 280, metrics={ODD: 3}),
        records("quick", 250, cut="refit"),
        records("slow", 600),
        records(ODD, 420),
        records("slow", 500, d=8),
        records("fails", outcome=failing, scenario="other", hints="blind"),
    )


def test_the_page_answers_first_and_follows_the_readers_choices(folder, tmp_path):
    assert "replay: hawkesbench trial trial=0" in call("report", folder, "--out", tmp_path)
    assert SHOWN in set(pd.read_csv(tmp_path / "curves.csv").method)
    with opened(tmp_path / "index.html") as page:

        def legend(name):
            settle(page)
            return page.locator(f"#{name} .legendtext").all_text_contents()

        def column(number):
            return page.locator(f"#leaderboard td:nth-child({number})").all_text_contents()

        first = page.locator("h2").all_text_contents()[:3]
        assert first == ["Exact recovery", "Overall ranking", "Accuracy against compute time"]
        assert page.inner_text("#answer").startswith("quick (refit) gets half the trials exact")
        assert legend("recovery") == [SHOWN, "quick", "quick (refit)", "slow"]
        assert column(1) == ["quick", "quick", SHOWN, "slow"]
        assert page.locator("#cuts tbody tr").count() == 1
        for _ in range(2):
            page.click("#leaderboard th:text-is('c50')")
        assert column(1) == ["slow", SHOWN, "quick", "quick"]
        page.select_option("#measure", label=SHOWN)
        assert legend("measured") == ["quick"]
        page.select_option("#length", "900")
        assert page.inner_text("#fixed td:nth-child(3) >> nth=0") == "20 of 20"
        page.get_by_label("quick (refit)").uncheck()
        assert legend("recovery") == [SHOWN, "quick", "slow"]
        page.select_option("#d", "8")
        assert legend("recovery") == column(1) == ["slow"]
        page.click("summary:has-text('at every d')")
        page.wait_for_selector("#sizes .legendtext")
        assert legend("sizes") == ["d = 8", "d = 16"]
        page.select_option("#scenario", "other")
        assert page.input_value("#hints") == "blind"
        assert column(3) == ["failed"]
        assert page.locator("b").count() == 0


def test_the_published_sets_page_is_small_and_every_scenario_draws(tmp_path):
    chosen = select(ROOT / "docs" / "reference")
    write_report_page(tmp_path / "index.html", chosen, gallery.all_panels(chosen))
    assert (tmp_path / "index.html").stat().st_size < 5e6
    with opened(tmp_path / "index.html") as page:
        for scenario in page.locator("#scenario option").all_text_contents()[::5]:
            page.select_option("#scenario", scenario)
            settle(page)
            assert page.text_content("#recovery .gtitle").startswith(scenario)


def test_pdf_figures_are_vectors_a_column_wide_and_tables_are_latex(folder, tmp_path):
    call("report", folder, "--out", tmp_path, "--format", "pdf", "--methods", f"quick,{SHOWN}")
    assert set(pd.read_csv(tmp_path / "curves.csv").method) == {"quick", SHOWN}
    for name in ("recovery-made_up-informed", "ranking", "cost-made_up-informed"):
        content = (tmp_path / "figures" / f"{name}.pdf").read_bytes()
        assert float(re.search(rb"/MediaBox \[ 0 0 ([\d.]+)", content)[1]) == pytest.approx(3.4 * 72)
        assert b"/Subtype /Image" not in content
        assert b"/Type3" not in content
    table = (tmp_path / "tables" / "leaderboard.tex").read_text()
    assert r"\textless{}b\textgreater{}50\%\_\$x\$ \& \textbackslash{}y\{" in table
    assert table == figures.latex_table(folder, methods=["quick", SHOWN])
    assert len({len(re.findall(r"(?<!\\)&", line)) for line in table.splitlines() if " & " in line}) == 1


def test_a_mistyped_choice_is_named(folder):
    assert "Did you mean quick?" in call("report", folder, "--methods", "qiuck", status=2)
    assert "together" in call("report", folder, "--methods", "quick", "--d", "8", status=2)
    with pytest.raises(hb.InputError, match="Did you mean auroc"):
        figures.metric(folder, "aurok")


def test_a_method_keeps_its_colour_and_every_figure_has_its_scenario_and_intervals(folder):
    results = hb.load_results(folder)
    colours = set()
    for draw in (figures.recovery, figures.cost, figures.cost_of_recovery, figures.metric, figures.law):
        for methods in (None, "slow"):
            axes = draw(results, scenario="made_up", methods=methods).axes[-1]
            assert "made_up" in axes.get_title()
            assert axes.collections
            colours |= {line.get_color() for line in axes.lines if line.get_label() == "slow"}
    assert len(colours) == 1
    (axes,) = figures.recovery(folder, methods="slow", d=16).axes
    rates = results.query("method == 'slow' and d == 16").groupby("T_over_log_d").exact.mean()
    assert axes.lines[0].get_xydata().tolist() == rates.reset_index().to_numpy().tolist()


@pytest.mark.parametrize(
    "sight",
    [
        np.eye(3),
        [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],  # Protanopia.
        [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],  # Deuteranopia.
        [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],  # Tritanopia.
    ],
)
def test_the_colours_differ_for_the_colour_blind(sight):
    colours = np.array([to_rgb(colour) for colour in ("#000000", *looks.BUILT_IN_COLOURS, *looks.PLUGIN_COLOURS)])
    linear = np.where(colours < 0.04045, colours / 12.92, ((colours + 0.055) / 1.055) ** 2.4)
    to_xyz = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])
    xyz = np.clip(linear @ np.transpose(sight), 0, 1) @ to_xyz.T / to_xyz.sum(axis=1)
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116).T
    lab = np.column_stack([116 * y, 500 * (x - y), 200 * (y - z)])
    assert min(np.linalg.norm(a - b) for a, b in combinations(lab, 2)) > 12


def test_a_report_and_its_log_need_no_cache_folder(tmp_path):
    (tmp_path / "file").touch()
    homes = ("HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "MPLCONFIGDIR", "WANDB_CACHE_DIR", "WANDB_CONFIG_DIR")
    env = os.environ | dict.fromkeys(homes, str(tmp_path / "file" / "below"))
    assert "2 runs logged" in cli("log", store(tmp_path / "out", records(lengths=[300])), env=env)
    assert (tmp_path / "out" / "report" / "figures" / "recovery-made_up-informed.png").exists()
