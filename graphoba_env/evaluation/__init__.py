"""Judging agents: running them on paired seeds, and what is made of the results."""

from .intervals import Interval
from .options import parse_options
from .policy import Policy
from .registry import agent_names, as_sb3, make_agent
from .results import Results
from .run import evaluate
from .suite import RESERVED_SEEDS, TRACKS, Leaderboard, benchmark

__all__ = [
    "RESERVED_SEEDS",
    "TRACKS",
    "Interval",
    "Leaderboard",
    "Policy",
    "Results",
    "agent_names",
    "as_sb3",
    "benchmark",
    "evaluate",
    "make_agent",
    "parse_options",
]
