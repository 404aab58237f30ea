"""Stands in for sbatch, srun, sacct, scontrol and scancel. It only keeps a queue, in $QUEUE; the test runs the jobs."""

import os
import re
import sys
from pathlib import Path

queue, command, arguments = Path(os.environ["QUEUE"]), sys.argv[1], sys.argv[2:]
if command == "sbatch":
    script = Path(arguments[0]).read_text()
    (queue / "script").write_text(script)
    for task in range(int(re.search(r"--array=0-(\d+)", script)[1]) + 1):
        (queue / f"7_{task}").write_text("PENDING")
    print("Submitted batch job 7")
elif command == "srun":
    program = arguments[arguments.index("-u") - 1 :]
    os.execv(program[0], program)
elif command == "sacct":
    print("JobID|State|NodeList", *(f"{job.name}|{job.read_text()}|here" for job in queue.glob("7_*")), sep="\n")
elif command == "scontrol":
    (queue / arguments[1]).write_text("REQUEUED")
elif command == "scancel":
    for name in arguments:
        (queue / name).write_text("CANCELLED")
