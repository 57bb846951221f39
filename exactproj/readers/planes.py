"""A column of exact numbers as a weighted sum of float64 columns, which `exact.gram` multiplies.

The column is the sum of `weights[k] * planes[k]`. Each function here returns None for a column
that it does not suit.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq
from numpy.typing import NDArray

MOST_PLANES = 48

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]


class Planes(NamedTuple):
    planes: list[NDArray[Any]]
    weights: list[fmpq]


def of_array(column: NDArray[Any]) -> Planes | None:
    if column.dtype.kind in "iub":
        if max(int(column.max()), -int(column.min())) <= 1 << 53:
            return Planes([column], [fmpq(1)])
        return Planes([column >> 32, column & 0xFFFFFFFF], [fmpq(1 << 32), fmpq(1)])
    return Planes([column], [fmpq(1)]) if np.can_cast(column.dtype, np.float64) else None


def of_integers(column: Sequence[int], unit: fmpq) -> Planes | None:
    """Read each integer's two's complement as 16-bit digits, of which the first is signed."""
    count = max(max(column), -min(column)).bit_length() // 16 + 1
    if count > MOST_PLANES:
        return None
    raw = b"".join([x.to_bytes(2 * count, "big", signed=True) for x in column])
    planes = np.frombuffer(raw, ">u2").reshape(-1, count).T.astype(np.float64, order="C")
    planes[0] = np.frombuffer(raw, ">i2")[::count]
    return Planes(list(planes), _weights(unit, 1 << 16, count))


def of_text(cells: Sequence[str], mark: str | None) -> Planes | None:
    """Read plain decimals, such as -12.5e-3, six digits at a time and all cells at once."""
    if (scan := _scan(cells, mark or ".")) is None:
        return None
    least = int(scan.exponent.min())
    padding = scan.exponent - least  # the zeros that bring each cell to the common unit
    count = -(-int((scan.length + padding).max()) // 6)
    if count > MOST_PLANES:
        return None
    planes = []
    for k in reversed(range(count)):
        beyond = padding - 6 * k
        plane = _digits(scan.words, scan.end + beyond, beyond, np.minimum(scan.length + beyond, 6))
        planes.append(plane * scan.sign)
    return Planes(planes, _weights(fmpq(10) ** least, 10**6, count))


def is_plain(cells: Sequence[str]) -> bool:
    """Whether every cell is a decimal that `float` reads too."""
    return "d" not in "".join(cells).lower() and _scan(cells, ".") is not None


def _weights(unit: fmpq, base: int, count: int) -> list[fmpq]:
    return [unit * base**k for k in reversed(range(count))]


class _Scan(NamedTuple):
    """Each cell is sign × (the `length` digits before `end`) × 10^exponent."""

    words: NDArray[np.uint64]
    sign: Floats
    end: Integers
    length: Integers
    exponent: Integers


_NOT_DIGITS = bytes(set(range(256)) - set(b"0123456789"))
# _LAST[k] keeps the values of the last k digits among the eight characters of a word.
_LAST = np.array([int.from_bytes(bytes(8 - k) + b"\x0f" * k, "little") for k in range(9)], "<u8")


def _scan(cells: Sequence[str], mark: str) -> _Scan | None:
    """Walk over the characters that are not digits: sign, mark, exponent, its sign, line end."""
    joined = "\n".join(cells)
    if " " in joined:
        joined = "\n".join([cell.strip(" ") for cell in cells])
    text = (joined + "\n").encode("ascii", "replace")
    characters = np.frombuffer(text, np.uint8)
    places = np.flatnonzero(characters - np.uint8(ord("0")) > 9)
    symbol = characters[places]
    digits_before = places - np.arange(len(places))
    run = np.diff(digits_before, prepend=0)
    last = np.flatnonzero(symbol == ord("\n"))
    is_sign = ((symbol == ord("-")) | (symbol == ord("+"))) & (run == 0)

    at = np.concatenate(([0], last[:-1] + 1))
    sign = 1.0 - 2.0 * (symbol[at] == ord("-")) * is_sign[at]
    at += is_sign[at]
    whole, has_mark = run[at], symbol[at] == ord(mark)
    at += has_mark
    fraction, end = run[at] * has_mark, digits_before[at]
    has_exponent = symbol[at] | 0x21 == ord("e")  # any of D, E, d and e
    at += has_exponent
    is_signed = has_exponent & is_sign[at]
    exponent_sign = 1 - 2 * (is_signed & (symbol[at] == ord("-")))
    at += is_signed
    width = run[at] * has_exponent
    plain = (at == last) & (whole + fraction > 0) & (width >= has_exponent) & (width <= 3)
    if len(last) != len(cells) or not plain.all():
        return None

    digits = bytes(8) + text.translate(None, _NOT_DIGITS) + bytes(8)
    words = np.ndarray(len(digits) - 7, "<u8", digits, strides=1)  # words[i] ends before digit i
    exponent = -fraction
    if has_exponent.any():
        written = _digits(words, digits_before[at], np.zeros(1, np.int64), width)
        exponent += exponent_sign * written.astype(np.int64)
    return _Scan(words, sign, end, whole + fraction, exponent)


def _digits(words: NDArray[np.uint64], end: Integers, zeros: Integers, width: Integers) -> Floats:
    """The value of the `width` digits before `end`, with the last `zeros` of them set to zero."""
    word = words[np.clip(end, 0, len(words) - 1)]
    word &= _LAST.take(width, mode="clip") & ~_LAST.take(zeros, mode="clip")
    word = (word * 2561 >> 8) & 0x00FF00FF00FF00FF  # neighbouring digits make pairs,
    word = (word * 6553601 >> 16) & 0x0000FFFF0000FFFF  # pairs make fours,
    return (word * 42949672960001 >> 32).view(np.int64).astype(np.float64)  # and fours the whole
