"""However a time is written, it is read rightly or refused."""

import numpy as np
import pandas as pd
import pytest

import hawkesbench as hb
from logs import assert_reads, assert_refused, dates, log, saved

ROWS = log()
STAMPS = dates(ROWS)


@pytest.mark.parametrize(
    "layout",
    [
        *["%Y%m%d%H%M%S", "%Y%m%dT%H%M%SZ", "%y%m%d %H%M%S", "%y%m%d%H%M%S", "%Y%m%d%H%M%S.000", "%Y%m%d%H%M%S000"],
        *["%y-%m-%d %H:%M:%S", "%y/%m/%d %H:%M:%S", "%d.%m.%y %H:%M:%S", "%d-%b-%y %I:%M:%S %p", "%Y.%m.%d %H:%M:%S"],
        *["%d/%b/%Y:%H:%M:%S -0700", "%a %b %d %H:%M:%S CET %Y", "%a, %d %b %Y %H:%M:%S GMT", "%b %d %H:%M:%S"],
        *["%H:%M:%S %m/%d/%Y", "%B %d, %Y at %I:%M:%S %p", "%Y-%m-%d %H:%M:%S,000", "%Y-%m-%d %H:%M:%S NZDT"],
    ],
)
def test_dates_in_any_layout(tmp_path, layout):
    assert_reads(saved(tmp_path, ROWS.assign(time=STAMPS.dt.strftime(layout))), ROWS)


@pytest.mark.parametrize("layout", ["%Y%m%d", "%d%m%Y", "%Y-%j"])
def test_days_with_no_separators(tmp_path, layout):
    rows = ROWS.assign(time=ROWS.time // 2000 * 86400)
    written = rows.assign(time=dates(rows).dt.strftime(layout))
    assert_reads(saved(tmp_path, written), rows, time_format=layout if "j" in layout else None)
    if "j" not in layout:
        assert_reads(written.astype({"time": int}), rows)


@pytest.mark.parametrize("origin", [0, 100_000, 20_230_000, 1_700_000_000, 1_701_011_000_000])
@pytest.mark.parametrize("step", [1, 100])
def test_plain_numbers_are_not_taken_for_dates(origin, step):
    for seed in range(10):
        rows = log(mean_gap=30, seed=seed)
        assert_reads(rows.assign(time=origin + step * rows.time), rows, scale=step)


def test_digits_that_are_neither_numbers_nor_clear_dates_are_refused():
    rows = log(mean_gap=200)
    assert_refused(rows.assign(time=dates(rows, "2023-01-01").dt.strftime("%H%M").astype(int)), "--time-format")
    days = dates(ROWS.assign(time=ROWS.time * 40)).dt.strftime("%Y%m%d")
    assert_refused(ROWS.assign(time=days.mask(days.index == 7, "20231340")), "row 7: the time value '20231340'")


@pytest.mark.parametrize(
    "zones", [{"UTC+0": 0, "UTC+2": 2}, {"GMT-5": -5, "GMT+05:30": 5.5}, {"CET": 1, "CEST": 2}, {"Z": 0, "-0330": -3.5}]
)
def test_zones_are_east_of_greenwich(zones):
    names = pd.Series(list(zones) * (len(ROWS) // 2))
    local = STAMPS + pd.to_timedelta(names.map(zones), "h")
    assert_reads(ROWS.assign(time=local.dt.strftime("%m/%d/%Y %H:%M:%S ") + names), ROWS)


def test_two_digit_years_that_stay_open_are_asked_about():
    rows = pd.DataFrame({"time": ["24-03-05", "24-03-21", "24-04-02"], "node": "a"})
    assert_refused(rows, "--date-order dmy or ymd")
    assert hb.read_events(rows, date_order="ymd").T == 28 * 86400
    assert hb.read_events(rows, date_order="ymd", start="24-03-20").T == 13 * 86400
    assert hb.read_events(rows.assign(time=["31/12/66", "01/01/70", "30/06/99"])).T < 33 * 366 * 86400


@pytest.mark.parametrize("first", [1400, 1700])
def test_centuries_do_not_overflow(first):
    rows = pd.DataFrame(
        {"time": [f"{first}-02-07 14:00:00.283", "1900-01-01 00:00:00.0", "2020-02-07 14:00:00.283"], "node": "a"}
    )
    for written in (rows, rows.assign(time=rows.time.str.replace("-", "/"))):
        assert pytest.approx(2020 - first, abs=0.01) == hb.read_events(written).T / 86400 / 365.2425
        assert len(hb.read_events(written, start="1800-01-01")) == 2


COLUMNS = {
    "a date and a time": {"Date": "%Y-%m-%d", "Time (UTC)": "%H:%M:%S"},
    "the time's name is foreign": {"date": "%d.%m.%Y", "Uhrzeit": "%H:%M:%S"},
    "the date's name is foreign": {"fecha": "%d/%m/%Y", "time": "%I:%M:%S %p"},
    "no separators": {"Date": "%y%m%d", "Time": "%H%M%S"},
    "six": {"year": "%Y", "month": "%m", "day": "%d", "hour": "%H", "minute": "%M", "second": "%S.0"},
    "six, abridged": {"YR": "%y", "MO": "%b", "DY": "%d", "HR": "%H", "MN": "%M", "SEC": "%S"},
    "a day of the year": {"year": "%Y", "doy": "%j", "time": "%H:%M:%S"},
    "a date and parts": {"date": "%Y%m%d", "hour": "%H", "min": "%M", "sec": "%S"},
}


@pytest.mark.parametrize("name", COLUMNS)
def test_a_time_in_several_columns(tmp_path, name):
    written = pd.DataFrame({column: STAMPS.dt.strftime(layout) for column, layout in COLUMNS[name].items()})
    path = saved(tmp_path, written.assign(node=ROWS.node))
    assert_reads(path, ROWS)
    assert_reads(path, ROWS, time="+".join(written))
    assert_reads(pd.read_csv(path), ROWS)


def test_a_sixtieth_second_and_a_column_of_fractions():
    six = pd.DataFrame([[2024, 3, 29, 23, 59, second] for second in (58.5, 60)], columns=list(COLUMNS["six"]))
    assert hb.read_events(six.assign(node="a")).T == 1.5
    split = pd.DataFrame({"secs": [1700000000, 1700000001], "nsecs": [750_000_000, 1], "node": "a"})
    assert hb.read_events(split).T == 0.250000001
    assert hb.read_events(split.rename(columns={"secs": "timestamp"})).T == 0.250000001
    logged = pd.DataFrame({"time": ["2024-01-01 10:00:00", "2024-01-01 10:00:01"], "ms": [500, 0], "node": "a"})
    assert (hb.read_events(logged).T, hb.read_events(logged, time="time+ms").T) == (1, 0.5)


def test_times_of_day_need_the_order_of_the_rows():
    rows = log(600, mean_gap=900)
    written = rows.assign(time=dates(rows).dt.strftime("%H:%M:%S"))
    assert "days in a row" in assert_reads(written, rows)
    assert_reads(written[::-1], rows)
    assert_refused(written.sample(frac=1, random_state=0), "date\\+time")
    assert_refused(written[written.time.between("09", "17")], "does not settle its day")
    one_day = log(mean_gap=20)
    written = one_day.assign(time=dates(one_day, "2024-01-01").dt.strftime("%H:%M:%S"))
    assert_reads(written.sort_values("node", kind="stable"), one_day)
    assert_reads(written.sample(frac=1, random_state=0), one_day, time_format="elapsed")


@pytest.mark.parametrize(("before", "after", "row"), [(10**3, 10**6, 150), (10**9, 1, 299), (1, 10**3, 30)])
def test_stamps_since_1970_are_put_in_one_unit(before, after, row):
    stamps = (ROWS.time + 1_700_000_000) * np.where(ROWS.index < row, before, after)
    assert f"at row {row} the stamps change" in assert_reads(ROWS.assign(time=stamps), ROWS, scale=before)


def test_other_jumps_of_unit_are_refused_but_a_long_pause_is_none():
    late = ROWS.index >= 150
    for factor in (1000, 0.001):
        assert_refused(ROWS.assign(time=ROWS.time * np.where(late, factor, 1)), "row 150: .* one unit")
    assert_refused(ROWS.assign(time=ROWS.time * np.where(ROWS.node == "lamp", 1000, 1)), "thousandfold")
    paused = ROWS.assign(time=ROWS.time + late * 999 * ROWS.time[149])
    assert_reads(paused, paused)


def test_neither_restarts_shuffled_rows_nor_a_node_that_stops_early_are_jumps_of_unit():
    rng = np.random.default_rng(0)
    devices = [np.sort(rng.uniform(0, 1e6, 25)) * rng.choice([1, 1e-3]) for _ in range(200)]
    assert len(hb.read_events(pd.DataFrame({"time": np.concatenate(devices), "node": "a"}))) == 5000
    assert len(hb.read_events(pd.DataFrame({"time": rng.uniform(0, 10, 500_000), "node": 0}))) == 500_000
    assert hb.read_events([rng.uniform(0, 1e6, 100), rng.uniform(0, 300, 100)]).d == 2
