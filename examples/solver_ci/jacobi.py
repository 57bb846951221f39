"""A small library's symmetric eigensolver: the code under test."""

import numpy as np


def eigh(matrix):
    a, vectors = matrix.copy(), np.eye(len(matrix), dtype=matrix.dtype)
    for _ in range(30):
        # Largest entries, not sums of squares: those overflow on the family `extreme-scale`.
        if abs(np.triu(a, 1)).max() <= np.finfo(a.dtype).eps * abs(a).max():
            break
        for i, j in zip(*np.triu_indices(len(a), 1), strict=True):
            difference = a[i, i] - a[j, j]
            angle = np.arctan2(np.copysign(2, difference) * a[i, j], abs(difference)) / 2
            c, s = np.cos(angle), np.sin(angle)
            rotation = np.array([[c, -s], [s, c]], a.dtype)
            for columns in (a, a.T, vectors):
                columns[:, [i, j]] = columns[:, [i, j]] @ rotation
    order = np.argsort(a.diagonal())
    return a.diagonal()[order], vectors[:, order]
