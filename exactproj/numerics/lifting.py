"""Refine float64 eigenvectors one 20-bit digit at a time, like long division. Only a guess.

X and M gain a digit at each step. The residual A X - X M and the defect Xᵀ X - I are kept exactly,
digit by digit, by adding the products that the new digits bring. Their leading 53 bits give
Newton's correction in float64, and that is the next digit.
"""

import numpy as np
from numpy.typing import NDArray

from exactproj import progress
from exactproj.exact.limbs import BASE, Floats

_WINDOW = np.array([1, 1 / BASE, 1 / BASE**2])


def lift(
    a: Floats, values: Floats, vectors: Floats, clusters: NDArray[np.intp], count: int
) -> tuple[Floats, Floats]:
    """`count` digits of an orthogonal X, and one more of M = Xᵀ A X, which is block diagonal.

    Digit k, of A too, counts units of 2^(-20 (k + 1)). `values` and `vectors` are A's in float64,
    and `clusters` numbers the block of each. If all blocks are single, M is a row: its diagonal.
    """
    size = len(values)
    blocks = clusters[-1] + 1 < size
    inside = clusters[:, None] == clusters
    gaps = values - values[:, None]
    reciprocals = np.where(inside, 0.0, 1 / np.where(inside, 1.0, gaps))
    times = np.matmul if blocks else np.multiply
    start, one = (np.diag(values), np.eye(size)) if blocks else (values[None], 1.0)

    x = np.empty((count, size, size))
    m = np.zeros((count + 1, *start.shape))
    x[0], m[0] = np.rint(vectors * BASE), np.rint(start * BASE)
    m[1] = np.rint((start * BASE - m[0]) * BASE)
    residual = np.zeros((count + 2, size, size))
    defect = np.zeros((count + 2, *start.shape))
    defect[0] = -one * BASE**2

    for k in range(count - 1):
        progress.report("refining", k + 1, count)
        room = count + 2 - k  # lower digits than these can no longer matter
        used = min(len(a), room)
        residual[k : k + used] += (a[:used].reshape(-1, size) @ x[k]).reshape(used, size, size)
        used = min(k + 2, room)
        residual[k : k + used] -= times(x[k], m[:used])
        used = min(k, room - 1)
        residual[k + 1 : k + 1 + used] -= times(x[:used], m[k + 1])
        used = min(k + 1, room)
        if blocks:
            dots = x[k].T @ x[:used]
            dots += dots.transpose(0, 2, 1)
        else:
            dots = 2 * np.einsum("kij,ij->kj", x[:used], x[k])[:, None]
        dots[k:] /= 2
        defect[k : k + used] += dots

        coupling = vectors.T @ _leading(residual, k)
        correction = coupling * reciprocals
        within = _leading(defect, k) / -2
        if blocks:
            if k == 0:  # undo the turn that rounding gave each block: M must stay near diagonal
                within = vectors.T @ (vectors * BASE - x[0]) * BASE**2
            correction += within * inside
            m[k + 2] = np.rint(coupling - gaps * within) * inside
        else:
            np.fill_diagonal(correction, within)
            m[k + 2] = np.rint(coupling.diagonal())
        np.rint(vectors @ correction / BASE, out=x[k + 1])
    return x, m


def _leading(sums: Floats, k: int) -> Floats:
    """Fold digit k, which has cancelled almost to nothing, into the next, and read from there."""
    sums[k + 1] += sums[k] * BASE
    leading: Floats = _WINDOW @ sums[k + 1 : k + 4].reshape(3, -1)
    return leading.reshape(sums.shape[1:])
