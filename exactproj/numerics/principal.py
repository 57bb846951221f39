"""Principal components, from the exact covariance matrix."""

from dataclasses import dataclass

from flint import arb, fmpq, fmpq_mat

from exactproj.certifier import Digits, Pencil, Precision, Real
from exactproj.certifier.rounding import Numbers
from exactproj.errors import InputError
from exactproj.exact import Matrix
from exactproj.numerics.methods import spectrum
from exactproj.numerics.results import Result, certified, repeats, rounded
from exactproj.readers import Source, Wanted, read_table


@dataclass(frozen=True, eq=False, kw_only=True)
class Pca(Result):
    variances: Numbers
    """Descending, with the divisor n - 1: one for each column of the data."""
    components: Numbers
    """Unit columns, each with its largest entry positive. The rows go with `names`."""
    proportions: Numbers | None
    """Each variance over their sum. None if every column is constant."""
    means: Numbers
    rank: int
    multiplicities: tuple[int, ...]
    names: tuple[str, ...]
    count: int


def pca(
    data: Source,
    *,
    columns: Wanted = None,
    scale: bool = False,
    digits: Digits = 30,
    method: str = "auto",
) -> Pca:
    """The eigenvalues and vectors of the covariance matrix, or with `scale` the correlation matrix.

    Guarantee: as for eigh. Centring and scaling round nothing.

    >>> pca({"x": [0, 1, 2], "y": [0, 2, 4]}, digits=3).to_json()["variances"]
    ['5.00', '0']
    """
    table = read_table(data)
    moments = table.moments(table.pick(columns))
    size, count = len(moments.names), moments.count
    if count < 2:
        raise InputError(f"{table.origin}: a variance needs two rows or more")
    covariance = moments.scatter() / (count - 1)
    spreads: list[fmpq] = [covariance[j, j] for j in range(size)]
    if scale and 0 in spreads:
        name = moments.names[spreads.index(fmpq(0))]
        raise InputError(f"{table.origin}: column {name!r} is constant, so it cannot be scaled")
    # The correlation matrix D^(-1/2) C D^(-1/2) is irrational, but the pencil (C, D) is not.
    pencil = Pencil(Matrix.from_flint(covariance), _diagonal(spreads) if scale else None)
    total = fmpq(size) if scale else sum(spreads, fmpq(0))

    def attempt(precision: Precision, bits: int) -> Pca:
        found = spectrum(pencil, bits, method)
        variances, multiplicities = found.values[::-1], found.multiplicities[::-1]
        components = found.vectors.columns(slice(None, None, -1))
        if scale:
            components = components.rows_scaled([arb(spread).sqrt() for spread in spreads])
        return Pca(
            **rounded(
                precision,
                variances=variances,
                proportions=[variance.times(1 / total) for variance in variances]
                if total
                else None,
                means=[Real.rational(entry / count) for entry in moments.sums.entries()],
            ),
            components=precision.vectors(components.oriented()),
            rank=sum(not variance.ball.is_zero() for variance in variances),
            multiplicities=tuple(multiplicities),
            names=tuple(moments.names),
            count=count,
            notes=repeats(multiplicities, "variances", "components"),
            digits=digits,
        )

    return certified(digits, attempt, size**2)


def _diagonal(entries: list[fmpq]) -> Matrix:
    matrix = fmpq_mat(len(entries), len(entries))
    for j, entry in enumerate(entries):
        matrix[j, j] = entry
    return Matrix.from_flint(matrix)
