"""Exact ranks from arithmetic modulo primes."""

import numpy as np
from flint import fmpz, nmod_mat

from exactproj.exact.digits import WIDTH
from exactproj.exact.matrix import Matrix

PRIME = 2**62 - 57
_SMALL_PRIME = 2**30 - 35


def rank(matrix: Matrix) -> int:
    return min(matrix.shape) if _plainly_full(matrix) else _best_reduction(matrix)[0]


def independent_columns(matrix: Matrix) -> list[int]:
    """As many linearly independent columns as there can be, earlier ones first."""
    rows, columns = matrix.shape
    if rows >= columns and _plainly_full(matrix):
        return list(range(columns))
    count, reduced = _best_reduction(matrix)
    echelon = reduced.rref()[0]
    return [next(j for j in range(i, columns) if int(echelon[i, j])) for i in range(count)]


def _plainly_full(matrix: Matrix) -> bool:
    """Is the rank full modulo one small prime? That settles the usual case with no big integers."""
    residues = np.zeros(matrix.shape, np.int64)
    for digit in matrix.limbs.digits[::-1]:
        residues = ((residues << WIDTH) + digit.astype(np.int64)) % _SMALL_PRIME
    return nmod_mat(*matrix.shape, residues.ravel().tolist(), _SMALL_PRIME).rank() == min(
        matrix.shape
    )


def _best_reduction(matrix: Matrix) -> tuple[int, nmod_mat]:
    """The rank, and the matrix modulo a prime that keeps it.

    If no prime tried shows a rank above r, all of them divide every minor of order r + 1. Once
    their product passes Hadamard's bound on such minors, the minors are zero.
    """
    entry_bits = matrix.limbs.magnitude() - matrix.limbs.exponent
    prime, product_bits = PRIME, 61
    best = nmod_mat(matrix.integers, prime)
    count = best.rank()
    while count < min(matrix.shape):
        order = count + 1
        if 2 * product_bits >= order * (2 * entry_bits + order.bit_length()):
            break
        prime -= 2
        while not fmpz(prime).is_prime():
            prime -= 2
        reduced = nmod_mat(matrix.integers, prime)
        if (found := reduced.rank()) > count:
            count, best = found, reduced
        product_bits += 61
    return count, best
