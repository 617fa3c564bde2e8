"""Several training runs of one agent, which play as `name (run 1)`, `name (run 2)` and so on."""

import re
from collections.abc import Iterable


def run_name(agent: str, number: int) -> str:
    """Return the name under which a training run plays."""
    return f"{agent} (run {number})"


def runs_by_agent(names: Iterable[str]) -> dict[str, list[str]]:
    """Group the names that played by the agent whose runs they are."""
    groups: dict[str, list[str]] = {}
    for name in dict.fromkeys(names):
        groups.setdefault(re.sub(r" \(run \d+\)$", "", name), []).append(name)
    return groups
