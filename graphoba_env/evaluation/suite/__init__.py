"""The benchmark: fixed tasks in three tracks, and one score for each track."""

from .leaderboard import Leaderboard
from .run import benchmark
from .tracks import RESERVED_SEEDS, TRACKS

__all__ = ["RESERVED_SEEDS", "TRACKS", "Leaderboard", "benchmark"]
