"""The numbers of a least-squares fit: exact, or in balls where exact ones would be slow."""

from functools import cached_property, partial
from typing import Any, cast

from flint import arb_mat, fmpq, fmpq_mat

from exactproj import oracles
from exactproj.certifier import Imprecise, Precision, Real
from exactproj.errors import NotCertified
from exactproj.exact import Matrix, rank
from exactproj.exact.multiprecision import limbs_near
from exactproj.subspaces.gram import LeastSquares, least_squares
from exactproj.subspaces.matrix import Rational

_FEW = 12  # beyond this many regressors, the exact inverse waits until a zero or a tie needs it


class Model:
    """The regression of y, from the Gram matrix of the columns 1, y, the given ones, and x."""

    def __init__(self, gram: fmpq_mat, given: int, intercept: bool) -> None:
        self._gram, self._given = Rational(gram), range(2, 2 + given)
        self.terms = [0] * intercept + list(range(2 + given, gram.nrows()))
        columns = [*self._given, *self.terms]
        self._normal = _flint(self._gram.select(columns, columns))
        self._right = _flint(self._gram.select(columns, [1]))
        self.rank = rank(Matrix.from_flint(self._normal))
        self.is_full = self.rank == len(columns)
        self._squares: fmpq = gram[1, 1]
        self.total: fmpq = self._squares - intercept * gram[0, 1] ** 2 / gram[0, 0]

    @cached_property
    def exact(self) -> LeastSquares:
        return least_squares(self._gram, [1], self.terms, self._given)

    def enclosures(self) -> tuple[list[Real], list[Real], Real, Real]:
        """The coefficients, rss times the diagonal of pinv(XᵀX), rss, and total - rss."""
        size = len(self.terms)
        if self.is_full and size > _FEW:
            reals = [
                Real.deferred(ball, partial(self._exact_number, k))
                for k, ball in enumerate(self._balls())
            ]
        else:
            reals = list(map(Real.rational, self._exact_numbers))
        return reals[:size], reals[size:-2], reals[-2], reals[-1]

    def _balls(self) -> list[Any]:
        try:
            inverse = arb_mat(self._normal).inv()
        except ZeroDivisionError:
            raise Imprecise("the regressors are too nearly dependent") from None
        solution = inverse * self._right
        rss = self._squares - (solution.transpose() * self._right)[0, 0]
        places = range(len(self._given), inverse.nrows())
        return self._listed([solution[j, 0] for j in places], [inverse[j, j] for j in places], rss)

    @cached_property
    def _exact_numbers(self) -> list[fmpq]:
        fit = self.exact
        diagonal = _flint(fit.inverse_gram).entries()[:: len(self.terms) + 1]
        return self._listed(
            _flint(fit.coefficients).entries(), diagonal, _flint(fit.residual)[0, 0]
        )

    def _exact_number(self, k: int) -> fmpq:
        return self._exact_numbers[k]

    def _listed(self, coefficients: list[Any], diagonal: list[Any], rss: Any) -> list[Any]:
        return [*coefficients, *(rss * entry for entry in diagonal), rss, self.total - rss]

    def check_cholesky(self, precision: Precision, bits: int) -> None:
        """Run the oracle, and accept it once it has the exact coefficients to the digits wanted."""
        exact = self._exact_numbers[: len(self.terms)]
        try:
            guess = oracles.least_squares(self._normal, self._right, bits)[-len(exact) :]
        except NotCertified as failure:
            raise Imprecise(str(failure)) from None
        found = Matrix(limbs_near([guess], bits)).to_flint().entries()
        allowed = (max(map(abs, exact)) or 1) / fmpq(2) ** precision.bits
        if any(abs(one - other) > allowed for one, other in zip(found, exact, strict=True)):
            raise Imprecise("Cholesky's coefficients are not yet those of the exact solution")


def _flint(matrix: object) -> fmpq_mat:
    entries: fmpq_mat = cast(Rational, matrix).entries
    return entries
