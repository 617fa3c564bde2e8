import numpy as np

from graphoba_env.compiled.elementary import exp_and_excess, log
from graphoba_env.compiled.jit import kernel
from graphoba_env.compiled.lanes import at_least, load, store_at


@kernel(allocates=False)
def elementary(values, out):
    for place, x in enumerate(values):
        out[0, place], out[1, place] = exp_and_excess(x)
        out[2, place], out[3, place] = log(abs(x)), log(abs(x), False)


@kernel(allocates=False)
def in_lanes(rows, out):
    a, b = load(rows, 0, 8), load(rows, 1, 8)
    a += 1
    store_at(out, 1, log(abs(2 * a - b / 3) + at_least(b, 0.5), False), 2)


def test_exp_and_log_match_numpy_from_tiny_to_huge():
    sizes = np.geomspace(1e-300, 699, 3000)
    values, out = np.concatenate([sizes, -sizes, np.linspace(0.5, 3, 500)]), np.empty((4, 6500))
    elementary(values, out)
    logs = np.log(np.abs(values))
    np.testing.assert_allclose(out[:3], [np.exp(values), np.expm1(values), logs], rtol=1e-12)
    np.testing.assert_allclose(out[3], logs, rtol=1e-7)


def test_lanes_compute_as_arrays_do_and_write_only_their_own_places():
    rows, out = np.random.default_rng(0).normal(size=(2, 8)).astype(np.float32), np.zeros(8, "f4")
    in_lanes(rows, out)
    a, b = rows
    wanted = np.log(np.abs(2 * (a + 1) - b / 3) + np.maximum(b, 0.5))
    np.testing.assert_allclose(out, [0, *wanted[2:], 0], atol=1e-6)
