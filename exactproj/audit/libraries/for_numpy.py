from typing import Any

import numpy as np

from exactproj.audit.libraries import Results, adapter


@adapter("numpy.linalg.eigh", "eigh", skips=["generalized"])
def eigh(A: Any) -> Results:
    w, v = np.linalg.eigh(A)
    return {"eigenvalues": w, "eigenvectors": v}


@adapter("numpy.linalg.eigvalsh", "eigh", skips=["generalized"])
def eigvalsh(A: Any) -> Results:
    return {"eigenvalues": np.linalg.eigvalsh(A)}


@adapter("numpy.linalg.svd", "svd")
def svd(A: Any) -> Results:
    u, s, vh = np.linalg.svd(A, full_matrices=False)
    return {"singular_values": s, "left_vectors": u, "right_vectors": vh.T}


@adapter("numpy.linalg.matrix_rank", "svd")
def matrix_rank(A: Any) -> Results:
    return {"rank": np.linalg.matrix_rank(A)}


@adapter("numpy.linalg.lstsq", "regress")
def lstsq(X: Any, y: Any) -> Results:
    b, _, rank, _ = np.linalg.lstsq(np.column_stack([np.ones_like(y), X]), y)
    return {"coefficients": b, "rank": rank}


@adapter("numpy.linalg.qr", "projector", skips=["rank-deficient"])
def qr(A: Any) -> Results:
    q = np.linalg.qr(A).Q
    return {"projected": q @ q[:2].T}


@adapter("numpy.linalg.pinv", "projector")
def pinv(A: Any) -> Results:
    return {"projected": A @ np.linalg.pinv(A)[:, :2]}
