from typing import Any

import numpy as np

from exactproj.audit.libraries import Results, adapter


@adapter("scipy.linalg.eigh", "eigh")
def eigh(A: Any, B: Any = None) -> Results:
    from scipy import linalg

    w, v = linalg.eigh(A, B)
    return {"eigenvalues": w, "eigenvectors": v}


@adapter("scipy.linalg.svd", "svd")
def svd(A: Any) -> Results:
    from scipy import linalg

    u, s, vh = linalg.svd(A, full_matrices=False)
    return {"singular_values": s, "left_vectors": u, "right_vectors": vh.T}


@adapter("scipy.linalg.lstsq", "regress")
def lstsq(X: Any, y: Any) -> Results:
    from scipy import linalg

    b, _, rank, _ = linalg.lstsq(np.column_stack([np.ones_like(y), X]), y)
    return {"coefficients": b, "rank": rank}


@adapter("scipy.linalg.subspace_angles", "angles")
def subspace_angles(A: Any, B: Any) -> Results:
    from scipy import linalg

    return {"angles": linalg.subspace_angles(A, B)[::-1]}  # SciPy's descend.


@adapter("scipy.linalg.orth", "projector")
def orth(A: Any) -> Results:
    from scipy import linalg

    q = linalg.orth(A)
    return {"projected": q @ q[:2].T, "rank": q.shape[1]}


@adapter("scipy.linalg.pinv", "projector")
def pinv(A: Any) -> Results:
    from scipy import linalg

    return {"projected": A @ linalg.pinv(A)[:, :2]}
