import errno

import pytest

from graphoba_env.io.files import new_file


def test_the_file_appears_only_when_whole(tmp_path):
    path = tmp_path / "new" / "table.csv"
    with new_file(path) as temporary:
        assert temporary.name == "table.csv"
        temporary.write_text("whole")
        assert not path.exists()
    assert path.read_text() == "whole"
    assert list(path.parent.iterdir()) == [path]


def test_an_interruption_keeps_the_old_file_and_leaves_nothing(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), new_file(path, overwrite=True) as temporary:
        temporary.write_text("half")
        raise KeyboardInterrupt
    assert path.read_text() == "old"
    assert list(tmp_path.iterdir()) == [path]


def test_a_taken_name_is_refused_before_the_work(tmp_path):
    (tmp_path / "taken").write_text("old")
    with pytest.raises(FileExistsError, match="taken already exists"), new_file(tmp_path / "taken"):
        pytest.fail("the work started")
    with pytest.raises(FileExistsError, match="folder"), new_file(tmp_path, overwrite=True):
        pytest.fail("the work started")
    with pytest.raises(OSError, match="cannot write"), new_file(tmp_path / "taken" / "below"):
        pytest.fail("the work started")


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    path = tmp_path / "table.csv"
    with pytest.raises(FileExistsError), new_file(path) as temporary:
        temporary.write_text("ours")
        path.write_text("theirs")
    assert path.read_text() == "theirs"


def test_overwriting_follows_links_and_keeps_permissions(tmp_path):
    path, link = tmp_path / "private", tmp_path / "link"
    path.touch(mode=0o600)
    link.symlink_to(path)
    with new_file(link, overwrite=True) as temporary:
        temporary.write_text("new")
    assert link.is_symlink()
    assert path.read_text() == "new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_failed_write_names_the_path_and_a_failed_read_does_not(tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, message = tmp_path / "table.csv", r"cannot write .*table\.csv: No space left"
    with pytest.raises(OSError, match=message), new_file(path):
        full()
    with pytest.raises(FileNotFoundError, match=r"input\.csv"), new_file(path):
        (tmp_path / "input.csv").read_text()
    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(OSError, match=message), new_file(path) as temporary:
        temporary.write_text("whole")
    assert not list(tmp_path.iterdir())
