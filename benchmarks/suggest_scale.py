"""Time and memory of `graphoba suggest` on a large edge list with text ids, reading included.

Each row is a process of its own. The peer reads the same file with pandas and numbers its ids.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from .page import Output

READERS = {
    "pandas: read_csv, factorize": "import sys, pandas as pd\n"
    "pd.factorize(pd.read_csv(sys.argv[1], dtype=object).to_numpy().ravel())",
    "graphoba: read the graph": "import sys\n"
    "from graphoba_env.io.readers import read_inputs\nread_inputs(sys.argv[1])",
}


def write_files(folder: Path, n: int) -> list[str]:
    """Two communities with uneven degrees, five edges a vertex, and 500 noisy labels."""
    rng = np.random.default_rng(0)
    names = np.array([f"user_{x:016x}" for x in rng.integers(2**62, size=n)], dtype=object)
    with open(folder / "edges.csv", "w") as file:
        file.write("source,target\n")
        for _ in range(5):
            sources = rng.permutation(n)
            community = (sources + (rng.random(n) < 0.13)) % 2
            targets = 2 * (n // 2 * rng.random(n) ** 2).astype(int) + community
            file.writelines(names[sources] + "," + names[targets] + "\n")
    asked = rng.integers(n, size=500)
    labels = np.array(["ham", "spam"], dtype=object)[(asked + (rng.random(500) < 0.1)) % 2]
    (folder / "labels.csv").write_text("vertex,label\n" + "\n".join(names[asked] + "," + labels))
    return [str(folder / "edges.csv"), str(folder / "labels.csv")]


def measure(*arguments: str) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak gigabytes of one Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, peak / 1e9


def times(vertices: int = 1_000_000) -> Output:
    suggest = ["-m", "graphoba_env", "suggest", "--batch", "100"]
    with TemporaryDirectory() as folder:
        measure(*suggest, *write_files(Path(folder), 5000))  # compiles the kernels
        edges, labels = write_files(Path(folder), vertices)
        rows = {name: measure("-c", code, edges) for name, code in READERS.items()}
        rows["graphoba suggest --batch 100"] = measure(*suggest, edges, labels)
        rows["graphoba infer"] = measure("-m", "graphoba_env", "infer", edges, labels)
    peer = next(iter(rows.values()))
    yield f"{vertices:,} vertices and {5 * vertices:,} edges:"
    yield "", "Wall seconds", "CPU seconds", "Peak GB", "CPU over the peer's"
    for name, (wall, cpu, peak) in rows.items():
        yield name, f"{wall:.1f}", f"{cpu:.1f}", f"{peak:.2f}", f"{cpu / peer[1]:.2f}"
