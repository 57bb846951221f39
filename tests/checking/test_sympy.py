"""SymPy expressions as claims, and the rotation that SymPy derives."""

import pytest
import sympy as sp
from sympy import BlockMatrix, Determinant, Eq, Identity, MatrixSymbol, Q, Trace

from exactproj import InputError, check, derive_rotation

n, p, x = sp.symbols("n p x")
a = sp.Symbol("a", positive=True)
A, B, X = MatrixSymbol("A", n, n), MatrixSymbol("B", n, n), MatrixSymbol("X", n, p)
u = MatrixSymbol("u", n, 1)
ODD, CLASH = MatrixSymbol("\\Sigma_{1}", n, n), MatrixSymbol("I", n, n)
RIDGE = (X.T * X + a * Identity(p)).I * X.T, X.T * (X * X.T + a * Identity(n)).I
BLOCKS = BlockMatrix([[A, B], [sp.ZeroMatrix(n, n), A]])


@pytest.mark.parametrize(
    ("arguments", "assume", "verdict"),
    [
        (RIDGE, (), "proved"),
        ((Eq(Trace(A * B), Trace(B * A)),), (), "proved"),
        ((Determinant(BLOCKS), Determinant(A) ** 2), (), "proved"),
        ((Determinant(Identity(n) + u * u.T), 1 + Trace(u.T * u)), (), "proved"),
        ((A[0, 0], A.T[0, 0]), (), "proved"),
        ((A * A.T, Identity(n)), Q.orthogonal(A), "proved"),
        ((sp.Implies(Eq(A * B, Identity(n)), Eq(B * A, Identity(n))),), (), "proved"),
        ((Trace(A) > 0,), [Q.positive_definite(A)], "proved"),
        ((sp.Matrix([[x, 0], [0, 0.5]]) * sp.Matrix([1, 2]), sp.Matrix([x, 1])), (), "proved"),
        ((A * B, B * A), (), "refuted"),
        ((ODD * CLASH, ODD), (), "refuted"),
        ((sp.sqrt(x**2), x), (), "refuted"),
        ((MatrixSymbol("A", p, p) * X.T, X.T * A), (), "refuted"),
        # SymPy's own assumptions call these three true.
        ((Q.symmetric(A * B),), [Q.symmetric(A), Q.symmetric(B)], "refuted"),
        ((Determinant(A), 1), Q.orthogonal(A), "refuted"),
        ((Q.positive_definite(X * X.T),), Q.fullrank(X), "refuted"),
    ],
)
def test_sympy_claims(arguments, assume, verdict):
    assert check(*arguments, assume=assume, repairs=False)[0].verdict == verdict


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((Eq(A * A.I, Identity(n)),), "reduced this to True"),
        ((A * B == B * A,), "`==`"),
        ((A * B,), "no formula"),
        ((A, X), "differ"),
        ((sp.exp(x), x), "exp has no counterpart"),
        ((sp.I * A, A), "no counterpart"),
        ((sp.Symbol("k", integer=True), 1), "real number"),
        ((A[1, 1], 0), "every size"),
        (((u.T * u)[0, 0], 0), "write Trace"),
        ((A, "B"), "not a str"),
        ((None,), "not None"),
    ],
)
def test_what_cannot_be_checked_is_named(arguments, words):
    with pytest.raises(InputError, match=words):
        check(*arguments)


def test_the_rotation_is_derived():
    v1, v2, c, t = sp.symbols("v1 v2 p t", real=True)
    rotation = derive_rotation()
    assert sp.simplify(rotation.tan_2t - 2 * c / (v1 - v2)) == 0
    assert rotation.angle == sp.atan2(2 * c, v1 - v2) / 2
    # Here the principal branch of the tangent would give the smaller variance first.
    values = {v1: 2, v2: 5, c: 2}
    assert [v.subs(values) for v in rotation.variances] == [6, 1]
    assert sp.simplify(rotation.covariance.subs(t, rotation.angle).subs(values)) == 0
