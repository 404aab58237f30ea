"""Time and memory of ``hawkesbench report`` on a million records. The target is 2 GB and two minutes.

python scripts/timing_report.py
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from hawkesbench.running.published import FOLDER
from hawkesbench.running.store import read_records

RECORDS = 1_000_000


def fill(folder: Path, distinct_curves: bool) -> int:
    """Write copies of the published records: as further seeds, or as further scenarios. Returns the curves."""
    published = read_records([FOLDER])
    (folder / "records").mkdir()
    curves = set()
    for first in range(0, RECORDS, len(published)):
        copy = first // len(published)
        with (folder / "records" / f"{copy}.jsonl").open("w") as file:
            for record in published[: RECORDS - first]:
                changes: dict[str, object] = {"seed": copy}
                if distinct_curves:
                    changes |= {"curve": f"{record['curve']}{copy}", "scenario_changes": f"copy={copy}"}
                written = record | changes
                curves.add(written["curve"])
                file.write(json.dumps(written, separators=(",", ":")) + "\n")
    return len(curves)


def measure(folder: Path) -> str:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "hawkesbench", "report", folder], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = f"{time.perf_counter() - start:.0f} s ({usage.ru_utime + usage.ru_stime:.0f} s of CPU)"
    size = (folder / "report" / "index.html").stat().st_size
    return f"{seconds}, {usage.ru_maxrss * 1024 / 1e9:.2f} GB, a page of {size / 1e6:.1f} MB"


def million_records() -> Iterator[str]:
    for distinct_curves in (False, True):
        with tempfile.TemporaryDirectory() as folder:
            curves = fill(Path(folder), distinct_curves)
            yield f"report, {RECORDS:,} records in {curves:,} curves: {measure(Path(folder))}"


if __name__ == "__main__":
    for line in million_records():
        print(line, flush=True)
