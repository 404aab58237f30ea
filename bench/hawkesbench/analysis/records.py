"""The words that trial records use."""

from typing import Any

Record = dict[str, Any]
# The name under which the genie ceiling's trials are stored, as if it were a method.
CEILING = "genie_ceiling"
# The statuses that count against a method.
FAILURES = ("error", "invalid", "crashed", "timeout", "memory")
