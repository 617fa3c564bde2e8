import os
import subprocess
import sys
from collections import namedtuple

import numba
import numpy as np
import pytest

from graphoba_env.compiled.cache import MAX_VERSIONS, CacheFiles
from graphoba_env.compiled.fingerprint import fingerprint
from graphoba_env.compiled.intrinsics import trailing_zeros
from graphoba_env.compiled.jit import direct, inner, kernel
from graphoba_env.compiled.references import by_reference

CALLEE = '''
import numpy as np
from graphoba_env.compiled.jit import inner
SCALE, TABLE = 2, np.array([1, 2])
@inner
def scaled(x, shift=0):
    """Scale it."""
    return SCALE * x + TABLE[0] + shift
@inner(inline=False)
def picked(x):
    return x + 10
def uncompiled(x):
    return x + 20
'''
STUBS = """
from numba.extending import overload
import callee
def pick(x): ...
@overload(pick, strict=False)
def _choose(x):
    return getattr(callee, "picked").py_func
"""
CALLER = """
from graphoba_env import kernel
import callee
from stubs import pick
@kernel
def outer(x):
    return callee.scaled(x) + pick(x)
"""


def fingerprint_with(callee, monkeypatch):
    for name, source in {"callee": callee, "stubs": STUBS, "caller": CALLER}.items():
        module = type(sys)(name)
        monkeypatch.setitem(sys.modules, name, module)
        exec(source, vars(module))
    return fingerprint(module.outer)


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("SCALE * x", "SCALE + x", False),
        ("= 2,", "= 3,", False),
        ("[1, 2]", "[5, 2]", False),
        ("shift=0", "shift=1", False),
        ("x + 10", "x + 11", False),
        ("x + 20", "x + 21", False),
        ("inline=False", "inline=True", False),
        ("Scale it.", "Multiply it.", True),
        ("import numpy as np", "# A comment.\nimport numpy as np\nUNUSED = 1", True),
    ],
)
def test_a_kernel_is_compiled_again_only_if_its_code_would_differ(monkeypatch, old, new, same):
    before = fingerprint_with(CALLEE, monkeypatch)
    assert (fingerprint_with(CALLEE.replace(old, new), monkeypatch) == before) == same


def test_the_order_of_a_tuples_fields_is_part_of_its_type():
    one, other = (numba.typeof(namedtuple("Pair", fields)(1, 2)) for fields in ("a b", "b a"))
    assert fingerprint((one,)) != fingerprint((other,))


def test_an_edit_between_import_and_first_call_leaves_no_stale_code(tmp_path):
    for name, source in {"callee": CALLEE, "stubs": STUBS, "caller": CALLER}.items():
        (tmp_path / f"{name}.py").write_text(source)

    def run(code, **settings):
        command = [sys.executable, "-B", "-c", f"import caller, numba; {code}"]
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)} | settings
        return subprocess.check_output(command, cwd=tmp_path, env=settings, text=True).split()

    edit = f"open('callee.py', 'w').write({CALLEE.replace('= 2,', '= 3,')!r})"
    assert run(f"{edit}; print(caller.outer(1))") == ["14"]
    # With the JIT disabled, kernels still compile and the user's own functions do not.
    shown = "print(caller.outer(1), type(numba.njit(lambda: 0)).__name__)"
    assert run(shown, NUMBA_DISABLE_JIT="1") == ["15", "function"]
    assert len(list(tmp_path.glob("graphoba/outer.*.nbc"))) == 2


def test_the_cache_keeps_each_signature_and_the_versions_last_used(tmp_path):
    files = CacheFiles(tmp_path, "kernel")
    files.save(("floats", "0"), "for floats")
    for version in range(MAX_VERSIONS + 1):
        files.save(("ints", str(version)), version)
        os.utime(tmp_path / f"kernel.ints.{version}.nbc", (version, version))
        assert files.load(("ints", "0")) == 0
    assert [files.load(("ints", version)) for version in "012"] == [0, None, 2]
    assert files.load(("floats", "0")) == "for floats"


def test_trailing_zeros():
    assert kernel(lambda bits: trailing_zeros(bits))(np.uint64(40)) == 3


@inner
def _least_and_most(first, second):
    return min(first, second), max(first, second)


@inner
def _span(first, second):
    least, most = _least_and_most(first, second)
    return most - least


@pytest.mark.parametrize("pair", [(2, -3), (1, 1.5), (np.nan, 1.0), (1.0, np.nan), (0.0, -0.0)])
def test_min_and_max_are_pythons(pair):
    found = kernel(lambda first, second: _least_and_most(first, second), allocates=False)(*pair)
    assert str(tuple(map(float, found))) == str((float(min(pair)), float(max(pair))))


def test_any_numba_function_can_call_an_inner_one_that_calls_another():
    assert numba.njit(lambda first, second: _span(first, second))(7, 2) == 5


def test_a_kernel_that_makes_no_array_may_still_have_a_closure():
    @kernel(allocates=False)
    def twice_added(x):
        total = 0

        def add():
            nonlocal total
            total += x

        add()
        add()
        return total

    assert twice_added(4) == 8


@pytest.mark.parametrize("allocates", [False, True])
@pytest.mark.parametrize("wrong", [np.ones(2, np.float32), "no array"])
def test_a_field_of_another_type_is_refused_even_in_a_direct_call(allocates, wrong):
    pair = by_reference(namedtuple("Pair", "scale values"))
    call = direct(kernel(lambda pair: pair.scale * pair.values[1], allocates=allocates))
    assert call(pair(2, np.array([1.0, 3.0]))) == 6
    with pytest.raises(TypeError, match="another type"):
        call(pair(2, wrong))


def test_a_kernel_allocates_as_numpy_does():
    def arrays(n, like):
        np.full(n, 7.0).sum()  # leaves memory that is not zero
        return (
            np.zeros(n),
            np.zeros((n, 2), np.int8),
            np.zeros(3, like.dtype),
            np.zeros((2, n), "float32"),
            np.zeros(n, float),
            np.zeros(n, dtype=np.bool_),
            np.empty((0, n), np.uint32),
        )

    compiled, like = kernel(arrays), np.ones(1, np.int16)
    for found, expected in zip(compiled(5, like), arrays(5, like), strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)
    with pytest.raises(ValueError, match="negative dimensions"):
        kernel(lambda n: np.zeros(n))(-1)


Returned = namedtuple("Returned", ["array", "inside"])


def test_a_kernel_returns_without_running_python_in_which_ctrl_c_would_crash():
    @kernel
    def nested(given):
        return Returned(given, Returned(np.ones((2, 3), np.float32).T, 1))

    given, names = np.arange(3), set()
    nested(given)
    references = sys.getrefcount(given)
    sys.setprofile(lambda frame, event, argument: names.add(frame.f_code.co_name))
    try:
        found = nested(given)
    finally:
        sys.setprofile(None)
    assert names <= {"nested", sys._getframe().f_code.co_name}
    assert type(found) is type(found.inside) is Returned and found.array is given
    assert found.inside.array.strides == (4, 12) and found.inside.array.flags.writeable
    del found
    assert sys.getrefcount(given) == references
