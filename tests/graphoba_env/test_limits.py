import subprocess
import sys

import pytest

# Each would need far more memory than the process is allowed.
REFUSALS = """
import resource
import gymnasium as gym, numpy as np, graphoba_env as oba
from graphoba_env.inference.bp import BPBeliefs
gym.make("GraphOBA-v0").reset()
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 2**30, used + 2**30))
for attempt in (
    lambda: oba.Problem.from_edges([(0, 10**10)], theta=0.5),
    lambda: oba.Graph.from_edges(np.broadcast_to([0, 1], (10**9, 2)), 2),
    lambda: oba.Graph.from_edges([], 10**7, n_classes=100),
    lambda: oba.Graph.from_edges(np.tile([0, 1], (10**5, 1)), 2, np.eye(100), n_classes=100),
    lambda: gym.make("GraphOBA-Random-v0", n_vertices=10**9),
    lambda: gym.make("GraphOBA-Mixed-v0", n_vertices=10**9),
    lambda: gym.make("GraphOBA-v0", n_workers=10**10),
    lambda: gym.make_vec("GraphOBA-Random-v0", 60_000, n_vertices=10_000),
    lambda: oba.evaluate(["uniform"], seeds=10**10),
    # These are within the fixed limits.
    lambda: gym.make("GraphOBA-Mixed-v0", n_vertices=10**7),
    lambda: BPBeliefs(oba.Graph.from_edges([], 10**6, n_classes=50)),
    lambda: gym.make_vec("GraphOBA-v0", 60_000),
    lambda: oba.FeatureObservation(gym.make_vec("GraphOBA-Coins-v0", 100, n_vertices=15_000)),
):
    try:
        attempt()
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory in Linux's way")
def test_sizes_are_refused_before_memory_is_taken():
    lines = subprocess.check_output([sys.executable, "-c", REFUSALS], text=True).splitlines()
    assert ["over the limit" in line for line in lines] == [True] * 13
