"""Naming and choosing cases, before any work is spent on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import product

from exactproj.errors import InputError
from exactproj.vectors.families import FAMILIES, LEVELS

PRECISIONS = ("float64", "float32")
SIZES = range(4, 201)

# Names or shell patterns, in a list or separated by commas. None chooses everything.
Choice = str | int | Iterable[str | int] | None


@dataclass(frozen=True)
class Recipe:
    """All that decides a case's bytes."""

    operation: str
    family: str
    level: int
    precision: str = "float64"
    is_twin: bool = False
    size: int | None = None
    seed: int = 0

    @property
    def id(self) -> str:
        size = f"-size{self.size}" if self.size else ""
        variant = size + "-float32" * (self.precision == "float32") + "-twin" * self.is_twin
        return f"{self.operation}/{self.family}/{self.level}{variant}"


def recipes(
    *,
    operation: Choice = None,
    family: Choice = None,
    precision: Choice = None,
    level: Choice = None,
    id: Choice = None,
    exclude: Choice = (),
    size: int | None = None,
    seed: int = 0,
) -> list[Recipe]:
    """The recipes that match every choice. `exclude` names families to leave out."""
    if size is not None and size not in SIZES:
        raise InputError(f"the size must be from {SIZES[0]} to {SIZES[-1]}, not {size}")
    operations = matching("operation", operation, (name for name, _ in FAMILIES))
    names = [name for _, name in FAMILIES]
    families = set(matching("family", family, names)) - set(matching("family", exclude, names))
    variants = list(
        product(
            matching("level", level, map(str, LEVELS)),
            matching("precision", precision, PRECISIONS),
            (False, True),
        )
    )
    chosen = [
        Recipe(*key, int(number), format, is_twin, size, seed)
        for key in sorted(FAMILIES)
        if key[0] in operations and key[1] in families
        for number, format, is_twin in variants
    ]
    if not chosen:
        raise InputError("no chosen operation has a chosen family: see `exactproj vectors --list`")
    ids = set(matching("case", id, (recipe.id for recipe in chosen)))
    return [recipe for recipe in chosen if recipe.id in ids]


def matching(kind: str, choice: Choice, names: Iterable[str]) -> list[str]:
    """The names that are chosen, in order. A pattern that chooses none is an error."""
    known = list(dict.fromkeys(names))
    if choice is None:
        return known
    parts = [choice] if isinstance(choice, str | int) else choice
    patterns = [pattern.strip() for part in parts for pattern in str(part).split(",")]
    for pattern in patterns:
        if not any(fnmatchcase(name, pattern) for name in known):
            some = ", ".join(known[:12]) + ", ..." * (len(known) > 12)
            raise InputError(f"no {kind} matches {pattern!r}; there are {some}")
    return [name for name in known if any(fnmatchcase(name, pattern) for pattern in patterns)]
