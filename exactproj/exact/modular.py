"""Exact ranks from arithmetic modulo primes."""

import numpy as np
from flint import fmpq_mat, fmpz, fmpz_mat, nmod_mat

from exactproj import progress
from exactproj.exact.digits import WIDTH
from exactproj.exact.matrix import Matrix

PRIME = 2**62 - 57
_SMALL_PRIME = 2**30 - 35
_SLIGHT = 30  # if under 1 column in this many is dependent, solving for those beats more primes


def rank(matrix: Matrix) -> int:
    return min(matrix.shape) if _plainly_full(matrix) else len(_column_basis(matrix))


def independent_columns(matrix: Matrix, most: int | None = None) -> list[int]:
    """As many linearly independent columns as there can be, earlier ones first.

    `most` is a bound on the rank, if one is known.
    """
    rows, columns = matrix.shape
    if rows >= columns and _plainly_full(matrix):
        return list(range(columns))
    return _column_basis(matrix, most)


def _plainly_full(matrix: Matrix) -> bool:
    """Is the rank full modulo one small prime? That settles the usual case with no big integers."""
    residues = np.zeros(matrix.shape, np.int64)
    for digit in matrix.limbs.digits[::-1]:
        residues = ((residues << WIDTH) + digit.astype(np.int64)) % _SMALL_PRIME
    reduced = nmod_mat(fmpz_mat(*matrix.shape, residues.ravel().tolist()), _SMALL_PRIME)
    return bool(reduced.rank() == min(matrix.shape))


def _column_basis(matrix: Matrix, most: int | None = None) -> list[int]:
    """Columns that are independent modulo a prime, and so truly, once no more can be.

    If no prime tried shows a rank above r, all of them divide every minor of order r + 1. Once
    their product passes Hadamard's bound on such minors, the minors are zero.
    """
    reduced = nmod_mat(matrix.integers, PRIME)
    basis = pivots(reduced)
    if len(basis) == most:
        return basis
    rest = sorted(set(range(matrix.shape[1])) - set(basis))
    if 0 < _SLIGHT * len(rest) < len(basis):
        rows = pivots(reduced.transpose())
        square, right = (fmpq_mat(matrix[rows, chosen].integers) for chosen in (basis, rest))
        weights = square.solve(right, algorithm="dixon")  # type: ignore[call-arg]
        if matrix[:, basis].integers * weights == fmpq_mat(matrix[:, rest].integers):
            return basis
    entry_bits = matrix.limbs.magnitude() - matrix.limbs.exponent
    prime, product_bits = PRIME, 61
    while (order := len(basis) + 1) <= min(matrix.shape):
        minor_bits = (order * (2 * entry_bits + order.bit_length()) + 1) // 2
        if product_bits >= minor_bits:
            break
        progress.report("proving a rank", product_bits, minor_bits)
        prime -= 2
        while not fmpz(prime).is_prime():
            prime -= 2
        reduced = nmod_mat(matrix.integers, prime)
        if reduced.rank() > len(basis):
            basis = pivots(reduced)
        product_bits += 61
    return basis


def pivots(matrix: nmod_mat) -> list[int]:
    echelon, count = matrix.rref()
    columns = iter(range(matrix.ncols()))
    return [next(j for j in columns if int(echelon[i, j])) for i in range(count)]
