import re

import gymnasium as gym
import numpy as np
import pytest
from matplotlib.figure import Figure

import graphoba_env as oba
from graphoba_env.envs.viewer import draw_beliefs


def share_of(image, colour):
    return np.mean(np.abs(image.astype(int) - colour).sum(axis=2) < 60)


@pytest.mark.parametrize("edges", [[], [(v, v + 1) for v in range(9)]])
def test_the_picture_shows_beliefs_and_the_last_action(edges):
    problem = oba.Problem.from_edges(edges, theta=np.ones(10))
    env = gym.make("GraphOBA-v0", problem=problem, render_mode="rgb_array")
    env.reset(seed=0)
    before = env.render()
    env.step(3)
    after = env.render()
    assert (after.shape, after.dtype) == ((640, 640, 3), np.uint8)
    orange, purple = (213, 94, 0), (123, 31, 162)
    assert share_of(after, orange) > share_of(before, orange)
    assert share_of(after, purple) > share_of(before, purple)


@pytest.mark.parametrize(
    ("names", "written"),
    [
        (["ann", "東京", "https://example.org/photos/17.png"], ["ann", "…g/photos/17.png"]),
        (range(61), []),
    ],
)
def test_the_vertices_of_a_small_graph_are_named(names, written):
    problem = oba.Problem.from_edges([], theta=np.ones(len(names)), names=names)
    env = gym.make("GraphOBA-v0", problem=problem)
    env.reset(seed=0)
    figure = Figure()
    draw_beliefs(figure, env.unwrapped.beliefs)
    assert [text.get_text() for text in figure.axes[0].texts] == written


def test_text_marks_labelled_vertices_and_the_last_action():
    env = gym.make("GraphOBA-v0", render_mode="ansi")
    env.reset(seed=0)
    for action in (4, 9, 70):
        env.step(action)
    title, *rows, _ = env.render().splitlines()
    assert title == "Step 3 of 50, last action: vertex 70"
    assert [(row.count("●"), row.count("◎")) for row in rows] == [(2, 0), (0, 1), (0, 0), (0, 0)]


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_a_window_opens_at_reset_and_closes():
    from matplotlib import pyplot

    env = gym.make("GraphOBA-Tree-v0", n_vertices=8, render_mode="human")
    env.reset(seed=0)
    assert len(pyplot.get_fignums()) == 1
    env.close()
    assert not pyplot.get_fignums()


@pytest.mark.parametrize("n_classes", [9, 100])
def test_every_class_has_its_own_look_and_a_key_that_fits(n_classes):
    problem = oba.Problem.from_edges([], theta=np.eye(n_classes))
    env = gym.make("GraphOBA-v0", problem=problem, budget=n_classes, render_mode="ansi")
    env.reset(seed=0)
    for vertex in range(n_classes):
        env.step(vertex)
    assert len(set(re.findall(r"\[([\d;]+)m[●◎]", env.render()))) == n_classes
    figure = Figure(figsize=(6.4, 6.4))
    draw_beliefs(figure, env.unwrapped.beliefs)
    figure.draw_without_rendering()
    legend = figure.legends[0]
    keys = [(dot.get_marker(), dot.get_mfc()) for dot in legend.legend_handles[:-2]]
    assert len(set(keys)) == n_classes
    drawn = {
        (len(dots.get_paths()[0]), *dots.get_paths()[0].vertices[:2].flat, *face)
        for dots in figure.axes[0].collections[1:-1]
        for face in dots.get_facecolors()[: len(dots.get_offsets())]
    }
    assert len(drawn) == n_classes
    box = legend.get_window_extent()
    assert 0 <= box.x0 < box.x1 <= figure.bbox.x1
    assert box.y1 <= figure.axes[0].bbox.y0
