"""Clocks and processes for the benchmarks."""

import multiprocessing
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

import graphoba_env as oba


def seconds(function, *args, **kwargs):
    start = time.perf_counter()
    function(*args, **kwargs)
    return time.perf_counter() - start


def best_of(repeats, function, *args, **kwargs):
    """The least disturbed of some runs of `function`, which returns its own time."""
    return min(function(*args, **kwargs) for _ in range(repeats))


def random_actions(env, n_steps):
    allowed = np.flatnonzero(env.unwrapped.beliefs.action_mask)
    return np.random.default_rng(0).choice(allowed, n_steps).tolist()


def step_time(env, actions):
    """Seconds a step, over an episode of these actions."""
    env.reset(seed=0)
    start = time.perf_counter()
    for action in actions:
        env.step(action)
    return (time.perf_counter() - start) / len(actions)


def episode_time(env):
    """Seconds a step, over an episode of random actions and its reset, as in `vector_time`."""
    actions = np.random.default_rng(0).integers(env.action_space.n, size=int(env.unwrapped.budget))
    start = time.perf_counter()
    env.reset()
    for action in actions.tolist():
        if env.step(action)[2]:
            env.reset()
    return (time.perf_counter() - start) / len(actions)


def agent_time(env, name, n_steps=None):
    """Seconds for a decision and its step, over an episode."""
    agent, beliefs = oba.make_agent(name, seed=0), env.unwrapped.beliefs
    n_steps = n_steps or beliefs.budget
    env.reset(seed=0)
    start = time.perf_counter()
    for _ in range(n_steps):
        env.step(agent.act(beliefs))
    return (time.perf_counter() - start) / n_steps


def peer_time(peer, env, actions):
    """Seconds an update, on the labels that the env gives for these actions."""
    env.reset(seed=0)
    labels = [env.step(action)[4]["label"] for action in actions]
    start = time.perf_counter()
    for action, label in zip(actions, labels, strict=True):
        peer.update(action, label)
    return (time.perf_counter() - start) / len(actions)


def vector_time(env, n_steps):
    """Seconds a step of one copy, resets included. Serves Gymnasium's vector envs and SB3's."""
    space = getattr(env, "single_action_space", env.action_space)
    batches = np.random.default_rng(0).integers(space.n, size=(n_steps, env.num_envs))
    env.reset()
    start = time.perf_counter()
    for actions in batches:
        env.step(actions)
    return (time.perf_counter() - start) / batches.size


def in_own_process(function, *args):
    """So that `peak_megabytes` there is the function's own."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *args).result()


def peak_megabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )


def rounded(value):
    return f"{float(f'{value:.3g}'):,g}"


def show(time):
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if time >= size or unit == "µs":
            return f"{rounded(time / size)} {unit}"
