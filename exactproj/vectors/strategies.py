"""Hypothesis strategies: fresh members of the families, and subspaces at given angles."""

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
from gmpy2 import mpq
from numpy.typing import NDArray

from exactproj.errors import InputError
from exactproj.extras import require_extra
from exactproj.vectors.cases import pose
from exactproj.vectors.choosing import SIZES, Choice, Recipe, recipes
from exactproj.vectors.draws import Draws
from exactproj.vectors.families.pairs import at_angles
from exactproj.vectors.testing import Case

require_extra("strategies", __name__)

from hypothesis import strategies as st  # noqa: E402

_SEEDS = st.integers(0, 2**32)
_ANGLES = st.lists(st.floats(0, math.pi / 2), min_size=1, max_size=4)


class SubspacePair(NamedTuple):
    A: NDArray[Any]
    B: NDArray[Any]
    angles: list[float]
    """Ascending."""


def cases(operation: Choice = None, **choices: Any) -> st.SearchStrategy[Case]:
    """Certified cases of new seeds and sizes, chosen as by `recipes`. They shrink to easy ones."""
    return _recipes(operation, **choices).map(Case)


def inputs(operation: Choice = None, **choices: Any) -> st.SearchStrategy[dict[str, NDArray[Any]]]:
    """The arrays alone, by name, without the cost of certifying any answer."""

    def posed(recipe: Recipe) -> dict[str, NDArray[Any]]:
        return {name: array.astype(recipe.precision) for name, array in pose(recipe)[0].items()}

    return _recipes(operation, **choices).map(posed)


def subspace_pairs(
    angles: Sequence[float] | st.SearchStrategy[Sequence[float]] = _ANGLES, *, exact: bool = False
) -> st.SearchStrategy[SubspacePair]:
    """Bases, neither orthogonal, of two subspaces with these principal angles, in radians.

    A may have the greater dimension. Rounding to float64 moves each angle by some 1e-16. With
    `exact` the entries are Fractions, and each angle is right to a relative 1e-15, however tiny.
    """
    if not isinstance(angles, st.SearchStrategy):
        angles = st.just(_checked(angles))
    spare = st.integers(0, 3)
    return st.builds(_pair, angles.map(_checked), _SEEDS, spare, spare, st.just(exact))


def _recipes(operation: Choice, *, max_size: int = 8, **choices: Any) -> st.SearchStrategy[Recipe]:
    easiest_first = sorted(recipes(operation=operation, **choices), key=lambda recipe: recipe.level)
    sizes = st.just(choices["size"]) if choices.get("size") else st.integers(SIZES[0], max_size)
    return st.builds(replace, st.sampled_from(easiest_first), size=sizes, seed=_SEEDS)


def _checked(angles: Sequence[float]) -> list[float]:
    if len(angles) == 0 or not all(0 <= angle <= math.pi / 2 for angle in angles):
        raise InputError(f"give one angle or more, each from 0 to π/2, not {angles!r}")
    return sorted(map(float, angles))


def _pair(angles: list[float], seed: int, extra: int, spare: int, exact: bool) -> SubspacePair:
    directions = [(mpq(math.cos(a)) * (a < math.pi / 2), mpq(math.sin(a))) for a in angles]
    bases = at_angles(Draws(str(seed)), directions, 2 * len(angles) + extra + spare, extra)
    fractions = np.vectorize(lambda x: Fraction(int(x.numerator), int(x.denominator)), [object])
    a, b = (fractions(basis) if exact else basis.astype(float) for basis in bases)
    return SubspacePair(a, b, angles)
