"""Nothing is ever replaced but recover's own earlier output."""

import pytest

from helpers import call


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trains").mkdir()
    for name, text in {"pump": "1\n4\n9\n", "fan": "2\n7\n", "door": ""}.items():
        (tmp_path / "trains" / f"{name}.csv").write_text(text)
    return tmp_path


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize("out", ["trains/pump.csv", "trains/door.csv", "trains/../trains/fan.csv"])
def test_a_file_within_an_input_folder_is_safe(folder, out):
    before = contents(folder)
    assert "would overwrite" in call("recover", "trains", "--out", out, status=2)
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["edges.csv", "edges.html", "edges.graphml"])
def test_a_file_of_the_users_is_safe_under_any_of_the_three_names(folder, name):
    (folder / name).write_text("source,target,weight\npump,fan,1\n")
    before = contents(folder)
    assert f"would overwrite {name}" in call("recover", "trains", status=2)
    assert contents(folder) == before


def test_earlier_output_is_replaced_unless_it_is_now_an_input(folder):
    for _ in range(2):
        assert "5 events of 3 nodes" in call("recover", "trains", "--out", "trains/edges.csv")
    assert "input" in call("recover", "trains", "--truth", "trains/edges.csv", "--out", "trains/edges.csv", status=2)
