"""Gets a public file: from `GRAPHOBA_DATA`, from the cache, or from the network."""

import hashlib
import os
from pathlib import Path

from ...io.cache import cache_folder
from . import registry


def read(name: str) -> bytes:
    """Return the bytes of a file such as "cora/cora.zip", with their checksum checked."""
    data_folder = os.environ.get("GRAPHOBA_DATA")
    path = Path(data_folder or "", name).expanduser()
    if not (data_folder and path.exists()):
        path = _download(name, path if data_folder else None)
    content = path.read_bytes()
    if hashlib.sha256(content).hexdigest() != registry.FILES[name].sha256:
        raise OSError(f"{path} is damaged (its checksum differs): replace it with {_url(name)}")
    return content


def _url(name: str) -> str:
    file = registry.FILES[name]
    return f"{registry.HOST}/{file.repository}/{registry.COMMITS[file.repository]}/{file.path}"


def _download(name: str, in_data_folder: Path | None) -> Path:
    import pooch

    path = cache_folder() / "downloads" / name
    try:
        pooch.retrieve(
            _url(name), registry.FILES[name].sha256, path.name, path.parent, progressbar=True
        )
    except (OSError, ValueError) as error:
        raise OSError(
            f"could not download {name}. Get {_url(name)} and put it at {in_data_folder or path}"
            f" (GRAPHOBA_DATA can name a folder of such files). The cause: {error}"
        ) from error
    return path
