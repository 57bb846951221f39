"""Conversions between exact numbers and mpmath's, whatever mpmath's working precision is."""

import gc
from collections.abc import Sequence
from itertools import repeat
from typing import Any

import mpmath
import numpy as np
from gmpy2 import mpq
from mpmath.libmp import from_man_exp
from numpy.typing import NDArray

from exactproj.exact.limbs import Limbs


def mpf_near(value: mpq, bits: int) -> mpmath.mpf:
    """The value to at least so many bits, and exactly if it has no more."""
    shift = max(0, bits + value.denominator.bit_length() - value.numerator.bit_length())
    return mpmath.mp.make_mpf(from_man_exp((value.numerator << shift) // value.denominator, -shift))


def mpf_array(limbs: Limbs) -> NDArray[Any]:
    """The same matrix, exactly, as an array of mpf."""
    entries = limbs.integers()
    # These objects can hold no cycle, and looking for one among them would triple the time.
    collecting = gc.isenabled()
    gc.disable()
    try:
        numbers = list(map(object.__new__, repeat(mpmath.mpf, len(entries))))
        for number, parts in zip(
            numbers, map(from_man_exp, entries, repeat(limbs.exponent)), strict=True
        ):
            number._mpf_ = parts
    finally:
        if collecting:
            gc.enable()
    return np.fromiter(numbers, object, len(entries)).reshape(limbs.shape)


def limbs_near(rows: Sequence[Sequence[mpmath.mpf]], bits: int) -> Limbs:
    """A matrix of finite mpf, to so many bits of its largest entry."""
    entries = [entry for row in rows for entry in row]
    exponent = max((mpmath.mag(entry) for entry in entries if entry), default=0) - bits
    integers = [int(mpmath.ldexp(entry, -exponent)) for entry in entries]
    return Limbs.from_integers(integers, (len(rows), len(rows[0])), int(exponent))
