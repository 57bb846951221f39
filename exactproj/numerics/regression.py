"""Least squares, solved exactly from the Gram matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import mpmath
from flint import fmpq, fmpq_mat

from exactproj import oracles
from exactproj.certifier import Digits, Imprecise, Precision, Real
from exactproj.certifier.rounding import Numbers
from exactproj.errors import InputError, NotCertified
from exactproj.exact import Matrix
from exactproj.exact.multiprecision import limbs_near
from exactproj.numerics.results import Result, certified, rounded
from exactproj.readers import Source, Wanted, read_table
from exactproj.subspaces.gram import least_squares
from exactproj.subspaces.matrix import Rational

METHODS = ("auto", "cholesky")


@dataclass(frozen=True, eq=False, kw_only=True)
class Regression(Result):
    coefficients: Numbers
    """One for each of `names`. At deficient rank, the solution of least norm."""
    standard_errors: Numbers | None
    """From rss / (n - rank) and pinv(XᵀX). None if no degree of freedom is left."""
    rss: mpmath.mpf
    rank: int
    """Of all the regressors, the given ones too."""
    r_squared: mpmath.mpf | None
    """About the mean, or about zero without an intercept. None if y does not vary about that."""
    residual_sd: mpmath.mpf | None
    degrees_of_freedom: int
    names: tuple[str, ...]
    count: int


def regress(
    data: Source,
    *,
    y: str | int,
    x: Wanted = None,
    given: Wanted = None,
    degree: int = 1,
    intercept: bool = True,
    digits: Digits = 30,
    method: str = "auto",
) -> Regression:
    """Regress the column `y` on the columns `x` (by default all others), each to powers 1..degree.

    The columns `given` are in the model too, but are first projected out and get no coefficients.
    Guarantee: every number is the exact one, correctly rounded, and the rank is exact.

    >>> regress({"x": [0, 1, 2], "y": [0, 0, 1]}, y="y").exact("coefficients")
    [Fraction(-1, 6), Fraction(1, 2)]
    """
    Precision.of(digits)  # refuse bad options before a long file is read
    if method not in METHODS:
        raise InputError(f"no method {method!r} for regress; there are {', '.join(METHODS)}")
    table = read_table(data)
    (response,) = table.pick([y])
    held = [] if given is None else table.pick(given)
    regressors = table.pick(x, without=[response, *held])
    if twice := {response, *held} & set(regressors) or {response} & set(held):
        raise InputError(f"column {min(twice)!r} may be in only one of y, x and given")
    if not regressors and not intercept:
        raise InputError(f"{table.origin}: there is nothing to regress {response!r} on")
    moments = table.moments([response, *held, *regressors], dict.fromkeys(regressors, degree))
    gram = Rational(moments.with_intercept())  # of the columns 1, y, given, x
    ones, givens = [0] * intercept, range(2, 2 + len(held))
    terms = [*ones, *range(givens.stop, gram.shape[0])]
    fit = least_squares(gram, [1], terms, givens)
    coefficients, inverse = _entries(fit.coefficients), _entries(fit.inverse_gram)
    (rss,), (total,) = _entries(fit.residual), _entries(least_squares(gram, [1], [], ones).total)
    rank = fit.rank + fit.given_rank
    freedom = moments.count - rank
    variances = [rss / freedom * v for v in inverse[:: len(terms) + 1]] if freedom else []
    notes: tuple[str, ...] = ()
    if fit.rank < len(terms):
        notes = (
            f"the {len(terms)} regressors have rank {fit.rank}, so the coefficients are not "
            "unique: those given have the least norm",
        )
    if method == "cholesky" and rank < len(terms) + len(held):
        raise InputError("the method cholesky needs linearly independent regressors")

    def attempt(precision: Precision, bits: int) -> Regression:
        if method == "cholesky":
            _check_cholesky(gram, [*givens, *terms], coefficients, precision, bits)
        return Regression(
            **rounded(
                precision,
                coefficients=list(map(Real.rational, coefficients)),
                standard_errors=[Real.rational(v).sqrt() for v in variances] if freedom else None,
                rss=Real.rational(rss),
                r_squared=Real.rational(1 - rss / total) if total else None,
                residual_sd=Real.rational(rss / freedom).sqrt() if freedom else None,
            ),
            rank=rank,
            degrees_of_freedom=freedom,
            names=tuple(moments.names[j - 1] if j else "intercept" for j in terms),
            count=moments.count,
            notes=notes,
            digits=digits,
        )

    return certified(digits, attempt)


def _entries(matrix: object) -> list[fmpq]:
    assert isinstance(matrix, Rational)
    return list(matrix.entries.entries())


def _check_cholesky(
    gram: Rational, columns: Sequence[int], exact: list[fmpq], precision: Precision, bits: int
) -> None:
    """Run the oracle, and accept it once it has the exact coefficients to the digits wanted."""
    size = len(columns)
    normal = fmpq_mat(size, size, _entries(gram.select(columns, columns)))
    right = fmpq_mat(size, 1, _entries(gram.select(columns, [1])))
    try:
        guess = oracles.least_squares(normal, right, bits)[-len(exact) :]
    except NotCertified as failure:
        raise Imprecise(str(failure)) from None
    found = Matrix(limbs_near([guess], bits)).to_flint().entries()
    allowed = (max(map(abs, exact)) or 1) / fmpq(2) ** precision.bits
    if any(abs(one - other) > allowed for one, other in zip(found, exact, strict=True)):
        raise Imprecise("Cholesky's coefficients are not yet those of the exact solution")
