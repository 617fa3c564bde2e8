"""Where downloads and embeddings are kept."""

import os
from pathlib import Path

import platformdirs


def cache_folder() -> Path:
    """Return the folder that `GRAPHOBA_CACHE` names, or else the user's cache."""
    return Path(os.environ.get("GRAPHOBA_CACHE") or platformdirs.user_cache_dir("graphoba"))
