"""With exactproj among the test dependencies, no file of vectors is needed."""

import jacobi
import pytest


@pytest.mark.exactproj_vectors("eigh", exclude="generalized-*", level=[1, 6])
def test_eigh(case):
    values, vectors = jacobi.eigh(case.inputs["A"])
    case.check(eigenvalues=values, eigenvectors=vectors)
