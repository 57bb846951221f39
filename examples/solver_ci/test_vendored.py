"""With the folder `vectors` committed, the tests do not need exactproj at all."""

from pathlib import Path

import jacobi
import numpy as np
import pytest
from vectors import checker

CASES = checker.load(Path(__file__).with_name("vectors"))


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_eigh(case):
    values, vectors = jacobi.eigh(np.array(checker.inputs(case)["A"], case["precision"]))
    verdict = checker.check(case, {"eigenvalues": values, "eigenvectors": vectors})
    assert verdict.grade != "wrong", verdict.reason
