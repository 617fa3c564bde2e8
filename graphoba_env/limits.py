"""The largest inputs that are accepted."""

from contextlib import suppress
from pathlib import Path

LIMITS = {
    "vertices": 20_000_000,
    "edges": 100_000_000,
    "classes": 100,
    "budget": 1_000_000_000,
    "copies": 65_536,
    "episodes": 1_000_000,
    "item-worker pairs": 50_000_000,
    "worker-label pairs × classes": 20_000_000,
    # Bytes are counted once unpacked.
    "bytes in a table": 2**31,
    "lines in a table": 100_000_000,
    "bytes in a GraphML, GEXF, GML or Pajek file": 2**28,
    "bytes in a workbook or JSON file": 2**29,
    "bytes in an array file": 2**33,
    "feature values": 1_000_000_000,
    "feature columns": 20_000_000,
    "characters in texts": 500_000_000,
    "copies × classes × (vertices + edges)": 400_000_000,
    "entries in coupling tables": 400_000_000,
}


def check_limit(what: str, size: int) -> None:
    """Refuse a size before anything is allocated for it."""
    if size > LIMITS[what]:
        raise ValueError(f"{what}: {size:,} is over the limit of {LIMITS[what]:,}")


def check_memory(what: str, n_bytes: float) -> None:
    """Refuse what needs more memory than this process can get, before any is allocated."""
    if n_bytes > 2**27 and n_bytes > (free := _free_bytes()):  # small sizes are not worth asking
        raise ValueError(
            f"{what} would need about {n_bytes / 1e9:.1f} GB of memory, which is over the limit "
            f"of {free / 1e9:.1f} GB that is free"
        )


def _free_bytes() -> int:
    """Return the least of what the machine, the process's own limit and its container leave."""
    import psutil

    process = psutil.Process()
    used, free = (
        process.memory_info(),
        [psutil.virtual_memory().available + psutil.swap_memory().free],
    )
    if hasattr(process, "rlimit") and (cap := process.rlimit(psutil.RLIMIT_AS)[0]) >= 0:
        free.append(cap - used.vms)
    with suppress(OSError, ValueError):
        free.append(int(Path("/sys/fs/cgroup/memory.max").read_text()) - used.rss)
    return max(min(free), 0)
