from graphoba_env.compiled import cache, references


class LikeATypeVar:
    """From Python 3.12 on, a TypeVar names the module that made it, and has no `__dict__`."""

    __slots__ = ()
    __module__ = references.__name__


def test_the_compilers_key_covers_objects_without_attributes(monkeypatch):
    before = cache._compiler_key()
    monkeypatch.setattr(references, "Another", LikeATypeVar(), raising=False)
    assert cache._compiler_key.__wrapped__() != before
