"""Makes the API reference follow the lists of public names in the `__init__.pyi` files."""

import ast
from pathlib import Path

import griffe


class PublicNames(griffe.Extension):
    """Set `__all__` as lazy-loader does at run time, which a static reader cannot see."""

    def on_module(self, *, mod: griffe.Module, **_: object) -> None:
        if mod.is_init_module and (stub := Path(str(mod.filepath)).with_suffix(".pyi")).exists():
            imports = ast.walk(ast.parse(stub.read_text("utf-8")))
            mod.exports = [node.name for node in imports if isinstance(node, ast.alias)]
