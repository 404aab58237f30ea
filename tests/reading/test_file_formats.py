"""Every format gives the same events, and anything else is refused by what it is."""

import contextlib
import gzip
import io
import json
import shutil
import sys

import h5py
import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import hawkesbench as hb
from hawkesbench.reading import limits
from logs import NAMES, assert_reads, assert_refused, dates, log, saved, trains

ROWS = log()
TRAINS = trains(ROWS)
NUMBERED = ("1", "2", "3")


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zip", "tar.gz"])
def test_packed_files_whatever_their_name(tmp_path, suffix):
    assert_reads(saved(tmp_path, ROWS, f"log.csv.{suffix}").rename(tmp_path / "export"), ROWS)


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1e4)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"time,node\n" + b"1,a\n" * 10**5))
    assert_refused(tmp_path / "a.gz", "above the limit")


def test_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(ROWS.to_csv().encode()))))
    assert_reads("-", ROWS)


def test_a_folder_reads_every_node_and_lists_the_rest(tmp_path):
    folder = tmp_path / "trains"
    folder.mkdir()
    names = ("license_server.txt", "readme.csv", "z.txt.gz")
    for name, times in zip(names, TRAINS.values(), strict=True):
        np.savetxt(folder / name, times, header="seconds")
    (folder / "LICENSE.txt").write_text("MIT")
    (folder / "plot.png").write_bytes(b"\x89PNG")
    for source in (folder, shutil.make_archive(tmp_path / "all", "zip", tmp_path, "trains")):
        assert "LICENSE.txt, plot.png" in assert_reads(source, ROWS, labels=("license_server", "readme", "z"))


def test_parts_of_one_table(tmp_path):
    assert_reads([saved(tmp_path, ROWS[:100], "a.csv"), saved(tmp_path, ROWS[100:], "b.csv")], ROWS)


def test_parquet_files_parts_and_partitions(tmp_path):
    padded = ROWS.assign(time=dates(ROWS), node=ROWS.node + np.where(ROWS.index % 2, " ", ""))
    padded.set_index("time").to_parquet(tmp_path / "one")
    padded.to_feather(tmp_path / "arrow")
    ROWS.to_parquet(tmp_path / "partitions", partition_cols=["node"])
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts" / "_SUCCESS").touch()
    for part in (0, 1):
        padded[part::2].to_parquet(tmp_path / "parts" / f"part-{part}.snappy.parquet")
    for name in ("one", "arrow", "partitions", "parts"):
        assert_reads(tmp_path / name, ROWS)


def test_workbooks(tmp_path):
    pytest.importorskip("openpyxl")
    stamps = dates(ROWS)
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        pd.DataFrame({"About": ["An export"]}).to_excel(book, sheet_name="Cover")
        ROWS.assign(time=stamps).to_excel(book, sheet_name="Log", startrow=2, startcol=1, index=False)
    assert "Passed over: Cover" in assert_reads(tmp_path / "a.xlsx", ROWS)
    with pd.ExcelWriter(tmp_path / "a.xlsx", mode="a") as book:
        ROWS.assign(date=stamps.dt.date, time=stamps.dt.time).to_excel(book, sheet_name="Split", index=False)
    assert_refused(tmp_path / "a.xlsx", "--sheet with one of: Log, Split")
    assert_reads(tmp_path / "a.xlsx", ROWS, sheet="Split")


def cell_array():
    cells = np.empty(3, object)
    cells[:] = list(TRAINS.values())
    return cells


def test_matlab_cells_structures_and_variables(tmp_path):
    path = tmp_path / "a.mat"
    structures = np.array([(times, 3.0) for times in TRAINS.values()], [("times", object), ("depth", object)])
    for variables in (
        {"spikes": cell_array(), "fs": 3e4},
        {"data": {"spikes": cell_array(), "by": "me"}},
        {"units": structures},
    ):
        savemat(path, variables)
        assert_reads(path, ROWS, labels=NUMBERED)
    savemat(path, {**TRAINS, "fs": 3e4})
    assert "passed over: fs" in assert_reads(path, ROWS)
    savemat(path, {"times": ROWS.time.to_numpy(), "ids": np.searchsorted(NAMES, ROWS.node) + 1.0})
    assert_reads(path, ROWS, labels=NUMBERED)
    savemat(path, {**TRAINS, "lfp": np.sin(np.arange(50))})
    assert_refused(path, "--variable")
    assert_reads(path, ROWS, variable="boiler,lamp,s*")
    savemat(path, {"spikes": cell_array(), "licks": cell_array()[:2]})
    assert_refused(path, "--variable .* spikes, licks")
    assert_reads(path, ROWS, labels=NUMBERED, variable="spikes")


def test_matlab_7_3(tmp_path):
    with h5py.File(tmp_path / "a.mat", "w", userblock_size=512) as file:
        cells = [file.create_dataset(f"#refs#/{name}", data=times[None]) for name, times in TRAINS.items()]
        cells.append(file.create_dataset("#refs#/empty", data=np.array([0, 1], np.uint64)))
        cells[-1].attrs["MATLAB_empty"] = 1
        file["spikes"] = np.array([[cell.ref for cell in cells]], h5py.ref_dtype)
        file["spikes"].attrs["MATLAB_class"] = np.bytes_("cell")
        file["title"] = np.array([[104], [105]], np.uint16)
        file["title"].attrs["MATLAB_class"] = np.bytes_("char")
    with (tmp_path / "a.mat").open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file")
    assert_reads(tmp_path / "a.mat", ROWS, labels=(*NUMBERED, "4"))


def write_nwb(path, observed=None, invalid=None):
    with h5py.File(path, "w") as file:
        file.attrs["nwb_version"] = "2.7.0"
        file["units/id"] = [4, 9]
        file["units/spike_times"] = [1.0, 12, 25, 45, 14, 38, 55]
        file["units/spike_times_index"] = np.uint8([4, 7])
        if observed:
            file["units/obs_intervals"] = np.concatenate(observed).astype(float)
            file["units/obs_intervals_index"] = np.cumsum([len(own) for own in observed])
        if invalid:
            file["intervals/invalid_times/start_time"], file["intervals/invalid_times/stop_time"] = np.array(
                invalid, float
            ).T
    return path


def test_nwb_with_its_observed_and_invalid_times(tmp_path):
    events = hb.read_events(write_nwb(tmp_path / "a.nwb"))
    assert (events.labels, events.counts.tolist(), events.T) == (("4", "9"), [4, 3], 54)
    path = write_nwb(tmp_path / "a.nwb", observed=[[[0, 60]], [[10, 30], [35, 70]]], invalid=[[20, 27]])
    events = hb.read_events(path)
    assert (events.bounds.tolist(), events.times.tolist()) == ([0, 10, 13, 38], [2, 4, 16, 23, 33])
    assert hb.read_events(path, start=40).T == 20


def test_a_real_nwb_file(shared):
    events = hb.read_events(shared / "pynapple_nwb" / "A8604-211122.nwb")
    assert dict(zip(events.labels, events.counts, strict=True)) == {"6": 11020, "191": 4690, "206": 5644}


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("cluster_group.tsv", "cluster_id\tgroup"),
        ("cluster_group.TSV", "cluster_id\tgroup"),
        ("cluster_info.tsv", "id\tgroup"),
        ("cluster_KSLabel.tsv", "cluster_id\tKSLabel"),
    ],
)
def test_clusters_curated_as_noise_are_left_out(tmp_path, name, header):
    np.save(tmp_path / "spike_times.npy", np.append(ROWS.time, [5, 6]))
    np.save(tmp_path / "spike_clusters.npy", np.append(np.searchsorted(NAMES, ROWS.node) + 1, [8, 8]))
    (tmp_path / name).write_text(f"{header}\n1\tgood\n2\tmua\n8\tnoise\n")
    assert "noise, left out: 1 (8), with 2 spikes" in assert_reads(tmp_path, ROWS, labels=NUMBERED)


def test_json_records_and_lists(tmp_path):
    lists = json.dumps({name: times.tolist() for name, times in TRAINS.items()})
    for text in (ROWS.to_json(orient="records"), ROWS.to_json(orient="records", lines=True), lists):
        (tmp_path / "log").write_text(text)
        assert_reads(tmp_path / "log", ROWS)


@pytest.mark.parametrize(
    ("content", "what"),
    [
        (b'<?xml version="1.0"?>\n<log>time,node\n1,a\n2,b</log>', "XML"),
        (b"<log>\n<event time='1' node='a'/>\n</log>", "XML"),
        (b"<!DOCTYPE html><p>Not found", "HTML"),
        (b"%PDF-1.7", "PDF"),
        (b"SQLite format 3\0", "SQLite"),
        (gzip.compress(b"\x80\x04K\x01."), "pickle"),
    ],
)
def test_other_formats_are_refused_by_what_they_are(tmp_path, content, what):
    (tmp_path / "log.csv").write_bytes(content)
    assert_refused(tmp_path / "log.csv", what)


@pytest.mark.parametrize("name", ["a.csv", "a.csv.gz", "a.zip", "a.parquet", "a.npz", "a.mat", "a.json"])
def test_a_damaged_file_is_read_or_refused_but_never_an_internal_error(tmp_path, name):
    path, rows, rng = tmp_path / name, ROWS[:30].assign(time=dates(ROWS[:30])), np.random.default_rng(0)
    writers = {
        ".parquet": rows.to_parquet,
        ".npz": lambda path: np.savez(path, **TRAINS),
        ".mat": lambda path: savemat(path, TRAINS, do_compression=True),
        ".json": lambda path: ROWS[:30].to_json(path, orient="records"),
    }
    writers.get(path.suffix, rows.to_csv)(path)
    whole = np.frombuffer(path.read_bytes(), np.uint8)
    for trial in range(12):
        damaged = whole[: rng.integers(len(whole))] if trial % 3 == 0 else whole.copy()
        if trial % 3:
            damaged[rng.integers(0, len(whole), 3)] = rng.integers(0, 128, 3)
        path.write_bytes(damaged.tobytes())
        with contextlib.suppress(hb.InputError):
            assert np.isfinite(hb.read_events(path).times).all()
