"""The tracks. Each fixes its belief model, its tasks and every option of their envs."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...checks import one_of

RESERVED_SEEDS = range(1_000_000_000, 1_000_010_000)
"""The benchmark's seeds. Whatever is trained or tuned must not reset an env with one of them."""

UNIFORM = "uniform"  # scores 0 by definition
OPTIMUM = "optimal"
SOLVED_TASK = "GraphOBA-Tiny-v0"  # where `optimal` is exact


class TrackTask(NamedTuple):
    """An env with fixed options.

    Attributes:
        name: The key of its results and the stem of its file: the env's id, with a suffix where
            one id makes several tasks.
        label: The heading of its column.
        quick_seeds: The number of seeds in the quick form, which leaves the task out at 0.
        scored: Whether it counts towards the track's score, or is only shown.
    """

    name: str
    label: str
    env: str
    seeds: int
    quick_seeds: int
    options: Mapping[str, object]
    scored: bool


class Track(NamedTuple):
    """Some tasks under one belief model.

    Attributes:
        baseline: The agent from which each task's table shows paired differences.
        references: The agents that have a row unless others are chosen.
    """

    name: str
    inference: str
    baseline: str
    references: tuple[str, ...]
    tasks: tuple[TrackTask, ...]


def _task(
    label: str, seeds: int, quick_seeds: int, scored: bool = True, **options: object
) -> TrackTask:
    env = f"GraphOBA-{label}-v0"
    return TrackTask(env, label, env, seeds, quick_seeds, options, scored)


def _planetoid(name: str, percent_right: int, seeds: int, quick_seeds: int) -> TrackTask:
    env = "GraphOBA-Planetoid-v0"
    label = name.capitalize() + f" {percent_right}%" * (percent_right < 100)
    options = {"name": name, "worker_accuracy": percent_right / 100}
    return TrackTask(f"{env}-{name}-{percent_right}", label, env, seeds, quick_seeds, options, True)


_PAPER = (
    _task("Tiny", 2000, 200, scored=False),
    _task("Random", 200, 40),
    _task("Tree", 200, 40),
    _task("Cora", 20, 3, budget=500),
    _task("Citeseer", 20, 3, budget=500),
    _task("Pubmed", 20, 3, budget=500),
    # The couplings of these two are made from the truth.
    _task("WebKB", 20, 0, scored=False),
    _task("Bitcoin", 20, 0, scored=False),
)
_GRAPHS = (
    _task("Attributed", 100, 8),
    _planetoid("cora", 100, 10, 3),
    _planetoid("citeseer", 100, 10, 3),
    _planetoid("pubmed", 100, 10, 0),
    _planetoid("cora", 70, 10, 3),
    _planetoid("citeseer", 70, 10, 3),
    _planetoid("pubmed", 70, 10, 0),
    _task("Facebook", 10, 0),
    _task("Chameleon", 10, 3),
    _task("Digits", 10, 3),
)
_CROWDS = (
    _task("Market", 100, 8),
    _task("CoraGPT", 10, 3),
    _task("Music", 10, 3),
    _task("ZenCrowd", 10, 0),
    _task("Product", 10, 0),
    _task("RTE", 10, 3, budget=1600, round_size=20),
)

_PLAIN = ("entropy", "degree", "pagerank")
_PUBLISHED = ("margin", "age", "featprop", "grain", "sigma_opt")
_ALWAYS = ("auto", "learned", "oracle")

TRACKS = {
    track.name: track
    for track in (
        Track("paper", "bp", "exp", ("optkg", "exp", "opt", *_PLAIN, *_ALWAYS), _PAPER),
        Track("graphs", "auto", "auto", (*_PLAIN, *_PUBLISHED, *_ALWAYS), _GRAPHS),
        Track("crowds", "auto", "auto", ("entropy", "margin", "probe", *_ALWAYS), _CROWDS),
    )
}


def choose_tasks(
    track: str | None, envs: str | Iterable[str] | None
) -> tuple[Track, list[TrackTask]]:
    """Find the tasks that `envs` names, by their own names or their ids, and their one track."""
    if envs is None:
        chosen = TRACKS[one_of("track", "paper" if track is None else track, TRACKS)]
        return chosen, list(chosen.tasks)
    tracks = TRACKS.values() if track is None else [TRACKS[one_of("track", track, TRACKS)]]
    owners = {key: one for one in tracks for task in one.tasks for key in (task.env, task.name)}
    where = "env of the suite" if track is None else f"env of the track {track}"
    names = [one_of(where, env, owners) for env in ([envs] if isinstance(envs, str) else envs)]
    if not names:
        raise ValueError("envs must name at least one task")
    if len(found := sorted({owners[name].name for name in names})) > 1:
        raise ValueError(f"these envs belong to the tracks {' and '.join(found)}: run each apart")
    chosen = TRACKS[found[0]]
    return chosen, [task for task in chosen.tasks if task.name in names or task.env in names]
