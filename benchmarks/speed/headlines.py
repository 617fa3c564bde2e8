"""A step and a decision on the paper's graphs, and the vector env, beside their peers."""

import importlib.util

import gymnasium as gym

from .peers import NumpyBP, PGMaxBP
from .timing import agent_time, best_of, peer_time, random_actions, show, step_time, vector_time


def rows():
    yield "What", "Time", "Peer", "Its time", "Times as fast"
    for name in ("Cora", "Pubmed"):
        env = gym.make(f"GraphOBA-{name}-v0")
        graph, actions = env.unwrapped.problem.graph, random_actions(env, 3000)
        peers = {"NumPy update": NumpyBP}
        if importlib.util.find_spec("pgmax"):
            peers["PGMax update"] = PGMaxBP
        # The peers' cost does not change over an episode, so a part of one will do.
        times = {
            peer: best_of(3, lambda: peer_time(make(graph), env, actions[:300]))  # noqa: B023
            for peer, make in peers.items()
        }
        ours = best_of(5, step_time, env, actions)
        for peer, theirs in times.items():
            yield _row(f"`env.step`, {name}", ours, peer, theirs)
        update = times["NumPy update"]
        yield _row(
            f"A step of `exp`, {name}", best_of(3, agent_time, env, "exp"), "NumPy update", update
        )
    episode = 20 * best_of(2, agent_time, gym.make("GraphOBA-Bitcoin-v0"), "exp")
    yield _row(
        "An episode of `exp`, Bitcoin", episode, "3,000 NumPy updates of Pubmed", 3000 * update
    )

    ours = best_of(5, vector_time, gym.make_vec("GraphOBA-v0", 256), 1020)
    theirs = best_of(5, vector_time, gym.make_vec("CartPole-v1", 64), 4000)
    yield _row("A step of one of 256 copies, `GraphOBA-v0`", ours, "One of 64 CartPoles", theirs)

    coins = gym.make("GraphOBA-Coins-v0", n_vertices=800, budget=8000)
    ours, theirs = best_of(5, agent_time, coins, "optkg"), best_of(5, _cart_pole_time)
    yield _row("A step of `optkg`, 8,000 labels on 800 items", ours, "CartPole step", theirs)


def _row(what, ours, peer, theirs):
    return what, show(ours), peer, show(theirs), f"{theirs / ours:.3g}"


def _cart_pole_time():
    env = gym.make("CartPole-v1")
    # Eight steps never topple the pole, so no reset is timed.
    return sum(step_time(env, [0, 1] * 4) for _ in range(500)) / 500
