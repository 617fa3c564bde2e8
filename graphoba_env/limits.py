"""The largest inputs that are accepted."""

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
    # Bounds the memory of the beliefs, which no single limit above does.
    "copies × classes × (vertices + edges)": 400_000_000,
    "entries in coupling tables": 400_000_000,
}


def check_limit(what: str, size: int) -> None:
    """Refuse a size before anything is allocated for it."""
    if size > LIMITS[what]:
        raise ValueError(f"{what}: {size:,} is over the limit of {LIMITS[what]:,}")
