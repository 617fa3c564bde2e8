"""Time and memory of `graphoba suggest` on a large edge list with text ids, reading included.

python benchmarks/suggest_scale.py [--vertices 1000000]

Each row is a process of its own. The peer reads the same file with pandas and numbers its ids.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--vertices", type=int, default=1_000_000)
    n = parser.parse_args().vertices
    suggest = ["-m", "graphoba_env", "suggest", "--batch", "100"]
    with TemporaryDirectory() as folder:
        measure(*suggest, *write_files(Path(folder), 5000))  # compiles the kernels
        edges, labels = write_files(Path(folder), n)
        rows = {name: measure("-c", code, edges) for name, code in READERS.items()}
        rows["graphoba suggest --batch 100"] = measure(*suggest, edges, labels)
        rows["graphoba infer"] = measure("-m", "graphoba_env", "infer", edges, labels)
    peer = next(iter(rows.values()))
    print(f"{n:,} vertices, {5 * n:,} edges")
    print("| | wall s | CPU s | peak GB | CPU over the peer's |\n| --- | --- | --- | --- | --- |")
    for name, (wall, cpu, peak) in rows.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {peak:.2f} | {cpu / peer[1]:.2f} |")


if __name__ == "__main__":
    main()
