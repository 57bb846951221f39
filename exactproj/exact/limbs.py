"""Matrices of long binary numbers, held as stacks of small integers that BLAS multiplies exactly.

Every float64 in this file is an integer below 2^53, or such an integer times a power of two, so no
float operation rounds, in whatever order BLAS adds. docs/guarantee.md has the bounds.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from exactproj.errors import InputError

Floats = NDArray[np.float64]

WIDTH = 20
BASE = float(2**WIDTH)
# After a carry no digit exceeds 2^19 + 2^14, so this many products add up to less than 2^53.
TERMS = 2**14
MAX_DIGITS = 2**28  # 2 GB
_WORKSPACE = 2**17  # floats in a temporary that should stay in the cache


@dataclass(frozen=True, eq=False)
class Limbs:
    """The matrix Σ digits[k] · 2^(exponent + 20 k). Its operators are exact."""

    digits: Floats
    exponent: int

    @staticmethod
    def carried(sums: Floats, exponent: int) -> Limbs:
        """The same value as a stack of any integers below 2^53, with digits made small again."""
        digits = np.zeros((len(sums) + 2, *sums.shape[1:]))
        digits[:-2] = sums
        _carry(digits)
        low, high = 0, len(digits)
        while high > 1 and not digits[high - 1].any():
            high -= 1
        while low < high - 1 and not digits[low].any():
            low += 1
        return Limbs(digits[low:high], exponent + WIDTH * low)

    @staticmethod
    def from_floats(array: Floats) -> Limbs:
        largest = np.abs(array).max(initial=0.0)
        if not np.isfinite(largest):
            raise InputError("a matrix entry is not a finite number")
        exponent = int(np.frexp(largest)[1]) + 2
        rest, digits = array, list[Floats]()
        with np.errstate(under="ignore"):  # what underflows is below 1, and is cut to 0 anyway
            while not digits or rest.any():
                exponent -= WIDTH
                _check_size(len(digits), array.size)
                digits.append(np.trunc(np.ldexp(rest, -exponent)))
                rest = rest - np.ldexp(digits[-1], exponent)
        return Limbs.carried(np.array(digits[::-1]), exponent)

    @staticmethod
    def from_int64(array: NDArray[np.int64]) -> Limbs:
        low = array & (2 ** (2 * WIDTH) - 1)
        return Limbs.carried(np.array([low, 0 * low, array >> (2 * WIDTH)], dtype=float), 0)

    @staticmethod
    def from_integers(entries: Sequence[int], shape: tuple[int, int], exponent: int = 0) -> Limbs:
        """The matrix of the entries, given row by row, times 2^exponent."""
        words = max(map(int.bit_length, entries), default=0) // (2 * WIDTH) + 1
        _check_size(2 * words, len(entries))
        data = b"".join([entry.to_bytes(5 * words, "little", signed=True) for entry in entries])
        padded = np.zeros((len(entries) * words, 8), np.uint8)
        padded[:, :5] = np.frombuffer(data, np.uint8).reshape(-1, 5)
        sums = np.zeros((2 * words - 1, len(entries)))
        sums[::2] = padded.view("<i8").reshape(-1, words).T
        sums[-1] -= (sums[-1] >= BASE * BASE / 2) * (BASE * BASE)
        return Limbs.carried(sums.reshape(len(sums), *shape), exponent)

    @staticmethod
    def identity(size: int) -> Limbs:
        return Limbs(np.eye(size)[None], 0)

    @staticmethod
    def assemble(shape: tuple[int, int], parts: Sequence[tuple[Any, Limbs]]) -> Limbs:
        """A zero matrix with each part written at its NumPy index."""
        exponent = min(part.exponent for _, part in parts)
        stacks = [part.aligned(exponent) for _, part in parts]
        digits = np.zeros((max(map(len, stacks)), *shape))
        for (index, _), stack in zip(parts, stacks, strict=True):
            digits[(slice(len(stack)), *index)] = stack
            digits[(slice(len(stack), None), *index)] = 0
        return Limbs(digits, exponent)

    @property
    def shape(self) -> tuple[int, int]:
        return self.digits.shape[1], self.digits.shape[2]

    @property
    def T(self) -> Limbs:
        return Limbs(self.digits.transpose(0, 2, 1), self.exponent)

    def __getitem__(self, index: tuple[Any, Any]) -> Limbs:
        """The chosen rows and columns: each a slice or a list."""
        rows, columns = index
        return Limbs(self.digits[:, rows][:, :, columns], self.exponent)

    def integers(self) -> list[int]:
        """The entries, row by row, in units of 2^exponent."""
        flat = self.digits.reshape(len(self.digits), -1)
        words = np.zeros((len(flat) // 2 + 1, flat.shape[1]), "<i8")
        words[: (len(flat) + 1) // 2] = flat[::2]
        words[: len(flat) // 2] += (flat[1::2] * BASE).astype("<i8")
        for k in range(len(words) - 1):
            words[k + 1] += words[k] >> (2 * WIDTH)
        octets = np.ascontiguousarray(words.T).view(np.uint8).reshape(-1, len(words), 8)
        packed = np.ascontiguousarray(octets[:, ::-1, 4::-1]).reshape(-1, 5 * len(words))
        read = int.from_bytes
        return [
            read(entry, signed=True) for entry in packed.view(f"V{5 * len(words)}").ravel().tolist()
        ]

    def is_zero(self) -> bool:
        return not self.digits.any()

    def magnitude(self) -> int:
        """An e with every |entry| < 2^e. Unless the matrix is zero, some |entry| > 2^(e - 3)."""
        top = len(self.digits) - 1
        while top and not self.digits[top].any():
            top -= 1
        leading = int(np.abs(self.digits[top]).max(initial=0.0))
        return self.exponent + WIDTH * top + leading.bit_length()

    def approximate(self) -> tuple[Floats, int]:
        """Floats f below 1 and an e with self ≈ f · 2^e. For guesses: this rounds."""
        magnitude = self.magnitude()
        count = min(len(self.digits), (magnitude - self.exponent) // WIDTH + 1)
        total = np.zeros(self.shape)
        for k in range(max(0, count - 5), count):
            total += self.digits[k] * 2.0 ** (self.exponent + WIDTH * k - magnitude)
        return total, magnitude

    def column_heads(self) -> tuple[Floats, NDArray[np.int64]]:
        """The leading 40 bits or more of each column, and the `magnitude` of each column."""
        peaks = np.abs(self.digits).max(axis=1)
        tops = ((peaks > 0) * np.arange(len(peaks))[:, None]).max(axis=0)
        columns = np.arange(len(tops))
        heads = np.zeros(self.shape[::-1])
        for k in range(3):
            weights = (tops >= k) / BASE**k
            heads += self.digits[np.maximum(tops - k, 0), :, columns] * weights[:, None]
        return heads.T, self.exponent + WIDTH * tops + np.frexp(peaks[tops, columns])[1]

    def shifted(self, bits: int) -> Limbs:
        """self · 2^bits."""
        return Limbs(self.digits, self.exponent + bits)

    def aligned(self, exponent: int) -> Floats:
        """Digits that start at 2^exponent. Dropping lower ones moves an entry by < 2^exponent."""
        bits = (self.exponent - exponent) % WIDTH
        moved = Limbs.carried(self.digits * 2.0**bits, self.exponent - bits) if bits else self
        spare = (moved.exponent - exponent) // WIDTH
        if spare > 0:
            return np.concatenate([np.zeros((spare, *self.shape)), moved.digits])
        return moved.digits[-spare:] if -spare < len(moved.digits) else np.zeros((1, *self.shape))

    def rounded(self, exponent: int) -> Limbs:
        """Multiples of 2^exponent, each less than 2^exponent from its entry."""
        return self if self.exponent >= exponent else Limbs(self.aligned(exponent), exponent)

    def __neg__(self) -> Limbs:
        return Limbs(-self.digits, self.exponent)

    def __add__(self, other: Limbs) -> Limbs:
        return self._plus(other, 1.0)

    def __sub__(self, other: Limbs) -> Limbs:
        return self._plus(other, -1.0)

    def _plus(self, other: Limbs, sign: float) -> Limbs:
        exponent = min(self.exponent, other.exponent)
        terms = [
            (*divmod(term.exponent - exponent, WIDTH), term.digits, factor)
            for term, factor in ((self, 1.0), (other, sign))
        ]
        sums = np.zeros((max(start + len(digits) for start, _, digits, _ in terms), *self.shape))
        for start, bits, digits, factor in terms:
            sums[start : start + len(digits)] += digits * (factor * 2.0**bits)
        return Limbs.carried(sums, exponent)

    def __mul__(self, factor: int) -> Limbs:
        columns = self.shape[1]
        return self.scale_columns(Limbs.from_integers([factor] * columns, (1, columns)))

    def __matmul__(self, other: Limbs) -> Limbs:
        return self.times(other, self.exponent + other.exponent)

    def times(self, other: Limbs, within: int) -> Limbs:
        """The matrix product, each entry wrong by less than 2^within: low digits are skipped."""
        if len(self.digits) > len(other.digits):
            return other.T.times(self.T, within).T
        inner = self.shape[1]
        if inner > TERMS:
            front, back = slice(inner // 2), slice(inner // 2, None)
            first, second = (self[:, k].times(other[k, :], within - 1) for k in (front, back))
            return first + second
        left, right = self.digits, np.ascontiguousarray(other.digits)
        exponent = self.exponent + other.exponent
        skip = (within - exponent - (inner * len(left)).bit_length()) // WIDTH - 1
        skip = min(max(skip, 0), len(left) + len(right) - 1)
        sums = np.zeros((len(left) + len(right) - skip, self.shape[0], other.shape[1]))
        room = TERMS
        for k in range(max(0, skip - len(right) + 1), len(left)):
            if room < inner:
                _carry(sums)
                room = TERMS
            start = max(0, skip - k)
            sums[k + start - skip : k + len(right) - skip] += left[k] @ right[start:]
            room -= inner
        return Limbs.carried(sums, exponent + WIDTH * skip)

    def scale_columns(self, factors: Limbs) -> Limbs:
        """self · diag(factors), for a row of factors."""
        count, extra = len(self.digits), len(factors.digits) - 1
        if count > TERMS // 16:
            low, high = self._halves()
            return low.scale_columns(factors) + high.scale_columns(factors)
        rows, columns = self.shape
        padded = np.zeros((columns, 2 * count + extra - 1))
        padded[:, count - 1 : count + extra] = factors.digits[:, 0].T
        toeplitz = sliding_window_view(padded, count, axis=1)[:, :, ::-1]
        sums = np.empty((count + extra, columns, rows))
        for part in _chunks(columns, (count + extra) * max(count, rows)):
            stack = np.ascontiguousarray(self.digits[:, :, part].transpose(2, 0, 1))
            sums[:, part] = (np.ascontiguousarray(toeplitz[part]) @ stack).transpose(1, 0, 2)
        return Limbs.carried(sums, self.exponent + factors.exponent).T

    def column_dots(self, other: Limbs) -> Limbs:
        """The diagonal of selfᵀ · other, as a row."""
        count, length = len(self.digits), len(self.digits) + len(other.digits)
        rows, columns = self.shape
        if count > TERMS // 32:
            low, high = self._halves()
            return low.column_dots(other) + high.column_dots(other)
        if rows * count > TERMS:
            front, back = slice(rows // 2), slice(rows // 2, None)
            first, second = (self[k, :].column_dots(other[k, :]) for k in (front, back))
            return first + second
        sums = np.empty((length - 1, 1, columns))
        for part in _chunks(columns, length * max(count, rows)):
            left = np.ascontiguousarray(self.digits[:, :, part].transpose(2, 0, 1))
            right = np.ascontiguousarray(other.digits[:, :, part].transpose(2, 1, 0))
            pairs = np.zeros((len(left), count, length))
            pairs[:, :, : length - count] = left @ right
            # Read with rows one shorter, each row slides right by one: equal powers line up.
            slid = pairs.reshape(len(left), -1)[:, :-count].reshape(len(left), count, length - 1)
            sums[:, 0, part] = slid.sum(axis=1).T
        return Limbs.carried(sums, self.exponent + other.exponent)

    def _halves(self) -> tuple[Limbs, Limbs]:
        half = len(self.digits) // 2
        high = Limbs(self.digits[half:], self.exponent + WIDTH * half)
        return Limbs(self.digits[:half], self.exponent), high


def _carry(sums: Floats) -> None:
    """Bring all digits but the top one to at most 2^19 + 2^14, in place."""
    for rows in _chunks(sums.shape[1], sums[:, :1].size):
        part = sums[:, rows]
        for _ in range(2):
            carry = part[:-1] * (1 / BASE)
            np.rint(carry, out=carry)
            part[1:] += carry
            carry *= BASE
            part[:-1] -= carry


def _chunks(count: int, floats_each: int) -> Iterator[slice]:
    step = max(1, _WORKSPACE // max(1, floats_each))
    return (slice(start, start + step) for start in range(0, count, step))


def _check_size(limbs: int, entries: int) -> None:
    if limbs * entries > MAX_DIGITS:
        raise InputError(
            f"the matrix is too large to hold exactly: its {entries:,} entries span "
            f"{limbs * WIDTH:,} bits or more, over a common denominator"
        )
