"""The declared versions of the harness's own share in a result. Methods and scenarios declare theirs as ``version``.

Published results are keyed by these. `scripts/golden.py` says when one must be raised.
"""

# What the harness does around a method: the lent decay, the jitter, the shared refit and the metrics.
SCORING = 2
CEILING_VERSION = 1
