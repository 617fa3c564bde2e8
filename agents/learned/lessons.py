"""Plays a training episode, and notes what the hidden problem says of its states.

The truth gives the targets. It never reaches the policy's inputs.
"""

import copy
from typing import NamedTuple, cast

import numpy as np

from graphoba_env import AutoBeliefs, GraphOBAEnv

from ..skills import SKILLS
from .corrections import CorrectedAuto, Corrections

# An episode gives about so many lessons of each kind, evenly over its budget.
N_SKILL_LESSONS, N_ITEM_LESSONS = 12, 8
# What an item counts towards a skill when the beliefs already have it right.
SETTLED_WEIGHT = 0.15
# Besides the most valuable item, candidates are drawn by their values to this power.
N_CANDIDATES, CANDIDATE_POWER = 8, 2.5


class SkillLessons(NamedTuple):
    """What the network saw of B annotators, and their true skills."""

    inputs: np.ndarray  # (B, I)
    chances: np.ndarray  # (B, G) before the network's revision
    skills: np.ndarray  # (B,)


class ItemLessons(NamedTuple):
    """What an answer on each of C candidates would have gained, in B states."""

    terms: np.ndarray  # (B, C, T)
    log_values: np.ndarray  # (B, C) by `auto`
    gains: np.ndarray  # (B, C)


def play(
    env: GraphOBAEnv, corrections: Corrections, seed: int, rng: np.random.Generator
) -> tuple[float, list[ItemLessons], list[SkillLessons]]:
    """Return an episode's accuracy, averaged over its budget, and its lessons."""
    env.reset(seed=seed)
    agent, beliefs = CorrectedAuto(corrections), env.beliefs
    agent.reset(int(rng.integers(2**32)))
    accuracy, phase = 0.0, rng.random()
    of_items: list[ItemLessons] = []
    of_skills: list[SkillLessons] = []
    while beliefs.steps_left:
        spent, now = 1 - beliefs.money_left / beliefs.budget, env.score()["accuracy"]
        action = agent.act(beliefs)
        if agent.judged and beliefs.gold is not None and len(of_skills) <= spent * N_SKILL_LESSONS:
            skills = true_skills(env)
            kept = np.isfinite(skills) & ~beliefs.gold
            of_skills.append(SkillLessons(*(rows[kept] for rows in (*agent.judged, skills))))
        # More of them early on, where a gain counts for longer.
        is_due = len(of_items) + phase <= N_ITEM_LESSONS * (spent + 1 / beliefs.budget) ** 0.6
        if is_due and (lesson := item_lesson(env, action, agent.terms, rng)):
            of_items.append(lesson)
        env.step(action)
        while len(beliefs.pending):
            env.step(agent.act(beliefs))
        accuracy += now * (1 - beliefs.money_left / beliefs.budget - spent)
    accuracy += env.score()["accuracy"] * beliefs.money_left / beliefs.budget
    return accuracy, of_items, of_skills


def item_lesson(
    env: GraphOBAEnv, action: int, terms: np.ndarray, rng: np.random.Generator
) -> ItemLessons | None:
    """Try some items with the annotator of `action`, each with a right answer and a wrong one.

    There is no lesson if too few items are on offer, or if an answer would set off a refit.
    """
    beliefs, truth = cast(AutoBeliefs, env.beliefs), env.problem.truth
    allowed = (beliefs.action_mask != 0) & (truth[beliefs.items] >= 0)
    if beliefs.pairs is not None:
        allowed &= beliefs.pairs[:, 1] == beliefs.pairs[action, 1]
    if len(actions := np.flatnonzero(allowed)) < N_CANDIDATES:
        return None
    log_values = np.log(beliefs.label_values()[beliefs.items_of(actions)] + 1e-9)
    keys = CANDIDATE_POWER * log_values + rng.gumbel(size=len(actions))
    keys[log_values.argmax()] = np.inf
    places = np.argsort(-keys)[:N_CANDIDATES]
    actions, items = actions[places], beliefs.items_of(actions[places])

    classes = np.unique(truth[truth >= 0])
    shift = rng.integers(1, max(len(classes), 2))
    mistakes = classes[(classes.searchsorted(truth[items]) + shift) % len(classes)]
    before, gains = rightness(beliefs.marginals, truth), np.zeros(N_CANDIDATES)
    for place, right in enumerate(env.crowd.accuracies()[actions]):
        for label, chance in (truth[items[place]], right), (mistakes[place], 1 - right):
            if chance > 0:
                trial = copy.deepcopy(beliefs)
                trial.observe(actions[place], label)
                if trial.trust != beliefs.trust:
                    return None
                gains[place] += chance * (rightness(trial.marginals, truth) - before)
    return ItemLessons(terms.T[None, items], log_values[None, places], gains[None])


def rightness(marginals: np.ndarray, truth: np.ndarray) -> float:
    """Return a smooth count of right predictions, plus the Brier score's credit for the rest."""
    marginals, truth = marginals[truth >= 0], truth[truth >= 0]
    squares, right = marginals**2, marginals[np.arange(len(truth)), truth]
    return float(np.sum(right**4 / np.vecdot(squares, squares) + 2 * right) - squares.sum())


def true_skills(env: GraphOBAEnv) -> np.ndarray:
    """Return (W,) each annotator's skill where it is needed, or NaN for one who is not for sale.

    Items count by how wrong the beliefs are about them, so errors that repeat count more. Classes
    count equally, so a habit is no skill.
    """
    beliefs, truth = env.beliefs, env.problem.truth
    assert beliefs.pairs is not None
    known = truth[beliefs.pairs[:, 0]] >= 0
    (items, workers), k = beliefs.pairs[known].T, beliefs.graph.n_classes
    weights = 1 + SETTLED_WEIGHT - beliefs.marginals[items, truth[items]]
    right, seen = (
        np.bincount(workers * k + truth[items], values, beliefs.n_workers * k).reshape(-1, k)
        for values in (weights * env.crowd.accuracies()[known], weights)
    )
    n_classes = np.count_nonzero(seen, axis=1)
    skills = ((right / (seen + 1e-12)).sum(axis=1) - 1) / np.maximum(n_classes - 1, 1)
    return np.where(n_classes > 1, skills.clip(0, SKILLS[-1]), np.nan)
