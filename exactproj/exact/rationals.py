"""What FLINT's rationals lack: conversions, and blocks of a matrix."""

from collections.abc import Sequence
from fractions import Fraction

import mpmath
from flint import fmpq, fmpq_mat


def as_fraction(value: fmpq) -> Fraction:
    return Fraction(int(value.p), int(value.q))


def as_fmpq(value: Fraction | int) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def as_mpf(value: fmpq) -> mpmath.mpf:
    """Rounded to mpmath's working precision."""
    return mpmath.mpf(int(value.p)) / int(value.q)


def block(matrix: fmpq_mat, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
    return fmpq_mat(len(rows), len(columns), [matrix[i, j] for i in rows for j in columns])
