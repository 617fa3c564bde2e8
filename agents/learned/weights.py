"""What every kind of trained weights has: checked arrays, an origin and a file."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar, Self

import numpy as np

from .agent_file import Location, read_agent, write_agent


@dataclass(frozen=True, eq=False)
class Weights(ABC):
    """Float32 arrays, and how they were trained. Each kind has a version of the file's format."""

    VERSION: ClassVar[int]
    COLUMNS: ClassVar[object]

    origin: dict[str, object] = field(default_factory=dict, kw_only=True)

    @abstractmethod
    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Return the shape that each array must have, by name."""

    def __post_init__(self) -> None:
        for name, shape in self.shapes().items():
            array = np.array(getattr(self, name), np.float32, order="C")
            if array.shape != shape or not np.isfinite(array).all():
                raise ValueError(f"the weights {name!r} must be finite numbers of shape {shape}")
            object.__setattr__(self, name, array)

    def save(self, folder: Location, overwrite: bool = False) -> None:
        """Write the folder that `learned:path=FOLDER` reads.

        Args:
            folder: It is made if it is missing.
            overwrite: Replace an agent that the folder holds.

        Raises:
            FileExistsError: If it holds one, and `overwrite` is not set.
        """
        header = {"columns": self.COLUMNS, "origin": self.origin}
        arrays = {name: getattr(self, name) for name in self.shapes()}
        write_agent(folder, self.VERSION, header, arrays, overwrite)

    @classmethod
    def load(cls, path: Location) -> Self:
        """Read saved weights.

        Args:
            path: A folder that `save` or `graphoba train` wrote, or the file `agent.json` in it.

        Returns:
            The weights.

        Raises:
            FileNotFoundError: If there is no such file.
            ValueError: If it is damaged, holds another kind of weights, or needs a later release.
        """
        file, stored = read_agent(path)
        kinds = {kind.VERSION: kind for kind in Weights.__subclasses__()}
        if not issubclass(kind := kinds[stored["version"]], cls):
            raise ValueError(f"{file} holds no {cls.__name__}: load it as {kind.__name__}")
        try:
            return kind(
                **{name: stored[name] for name in kind.__dataclass_fields__ if name.islower()}
            )
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{file} is damaged: {type(error).__name__}: {error}") from None
