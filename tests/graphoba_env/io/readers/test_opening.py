import gzip

import pytest

from graphoba_env.io.readers import read_inputs
from graphoba_env.limits import LIMITS


@pytest.mark.parametrize(
    ("name", "limit", "cause"),
    [
        ("g.csv", "bytes in a table", "too large"),
        ("g.csv.gz", "bytes in a table", "too large"),
        ("g.csv.gz", "lines in a table", "limit of 999 lines"),
        ("g.gml.gz", "bytes in a GraphML, GEXF, GML or Pajek file", "too large"),
    ],
)
def test_limits_count_what_is_unpacked(write, monkeypatch, name, limit, cause):
    monkeypatch.setitem(LIMITS, limit, 999)
    with pytest.raises(ValueError, match=cause):
        read_inputs(write(name, "1,2\n" * 1000))


def test_an_endless_line(write):
    with pytest.raises(ValueError, match="a line over the limit"):
        read_inputs(write("g.csv.gz", "1,2\n" + "x" * 2**23))


def test_files_that_cannot_be_read(tmp_path):
    cut = tmp_path / "g.csv.gz"
    cut.write_bytes(gzip.compress(b"1,2\n" * 1000)[:-10])
    with pytest.raises(ValueError, match="not a whole gzip file"):
        read_inputs(cut)
    with pytest.raises(ValueError, match="is a folder"):
        read_inputs(tmp_path)
    with pytest.raises(FileNotFoundError, match="does not exist"):
        read_inputs(tmp_path / "none.csv")
