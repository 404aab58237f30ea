"""The largest recording that is read."""

from hawkesbench.errors import InputError

# Well above what users bring. The most events, among few nodes, take 4.5 GB from file to page.
MAX_BYTES = 3e9
MAX_NODES = 5000
MAX_EVENTS = 30_000_000
MAX_SEQUENCES_TIMES_NODES = 50_000_000


def require_bytes(size: float) -> None:
    if size > MAX_BYTES:
        raise InputError(f"the input, unpacked, is above the limit of {MAX_BYTES / 1e9:g} GB")


def require_events(count: float) -> None:
    if count > MAX_EVENTS:
        raise InputError(
            f"there are {count:,.0f} events, above the limit of {MAX_EVENTS:,}: choose a part with --start and --end"
        )


def require_nodes(count: int, sequences: int, what: object) -> None:
    if count > MAX_NODES:
        raise InputError(f"{what} has {count:,} distinct values, above the limit of {MAX_NODES:,} nodes")
    if count * sequences > MAX_SEQUENCES_TIMES_NODES:
        raise InputError(f"sequences times nodes is above the limit of {MAX_SEQUENCES_TIMES_NODES:,}")
