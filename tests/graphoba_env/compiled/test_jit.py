from graphoba_env.compiled.jit import _CacheFiles


def test_processes_that_cache_one_kernel_at_once_do_not_swap_code(tmp_path, monkeypatch):
    first, second, later = (_CacheFiles(tmp_path, "kernel", "stamp") for _ in range(3))
    for_ints, for_floats = (("int", "cpu", "options", ()), ("float", "cpu", "options", ()))
    first.save(for_ints, "code for ints")
    index = first._load_index()
    # The second read the index before the first wrote it, and the first wrote it last.
    monkeypatch.setattr(second, "_load_index", dict)
    second.save(for_floats, "code for floats")
    first._save_index(index)
    assert later.load(for_ints) == "code for ints"


def test_code_of_edited_sources_replaces_the_old(tmp_path):
    files = _CacheFiles(tmp_path, "kernel", "stamp")
    old, new = (("int", "cpu", "options", (edited,)) for edited in (1, 2))
    files.save(old, "old code")
    files.save(new, "new code")
    assert (files.load(old), files.load(new)) == (None, "new code")
    assert len(list(tmp_path.glob("*.nbc"))) == 1
