"""Adapters from well-known libraries' conventions to ours.

Each is a function that imports what it needs, so that its source is also its reproducer. It calls
the library with default settings, unless its name says otherwise.
"""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version
from typing import Any

from exactproj.audit.solvers import Function, Solver, in_python
from exactproj.errors import InputError

NAMES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "sklearn": "scikit-learn",
    "statsmodels": "statsmodels",
}

Results = dict[str, Any]
Adapter = Callable[..., Results]
_adapters: dict[str, tuple[Function, Adapter]] = {}


def adapter(
    name: str,
    operation: str,
    skips: Sequence[str] = (),
    differs: Mapping[str, Sequence[str]] | None = None,
) -> Callable[[Adapter], Adapter]:
    def register(solve: Adapter) -> Adapter:
        body = inspect.getsource(solve).partition("\ndef ")[2]
        source = "def " + re.sub(
            r"^\w+|: Any| -> Results", lambda m: "solve" * (m.start() == 0), body
        )
        _adapters[name] = Function(name, operation, skips, differs or {}, source), solve
        return solve

    return register


def solver(library: str) -> Solver:
    if library not in NAMES:
        raise InputError(f"{library!r} is none of {', '.join(NAMES)}, nor a MODULE:FUNCTION")
    try:
        versions = {name: version(name) for name in (NAMES[library], "scipy", "numpy")}
    except PackageNotFoundError as missing:
        raise InputError(f"{missing.name} is not installed: `pip install {missing.name}`") from None
    import_module(f"exactproj.audit.libraries.for_{library}")
    chosen = [entry for name, entry in _adapters.items() if name.startswith(f"{library}.")]
    modules = re.findall(r"from (\S+) import", "".join(function.source for function, _ in chosen))
    callables = {function.name: solve for function, solve in chosen}
    return in_python([function for function, _ in chosen], callables, modules, versions)
