"""Planted numerical problems: every printed digit must be right."""

from decimal import Decimal
from fractions import Fraction

from flint import fmpq, fmpq_mat

import exactproj
from exactproj.campaign.cases import Case, Fault
from exactproj.campaign.planting import Planter
from exactproj.errors import NotCertified
from exactproj.exact.rationals import as_fraction

_KINDS = ("eigh", "eigh", "svd", "pca", "regress", "cca", "lda", "angles")
_DIGITS = (1, 2, 5, 10, 15, 16, 17, 30, 30, 30, 50, 100)


def examine(case: Case) -> str:
    random = case.random()
    digits = random.choice(_DIGITS)
    planter = Planter(random, digits)
    kind = random.choice(_KINDS)
    operation, matrices, options, scalars, vectors = getattr(planter, kind)()
    inputs = [_as_input(matrix) for matrix in matrices]
    case.subject = f"{operation}(*{inputs}, digits={digits}, **{options})"
    try:
        got = getattr(exactproj, operation)(*inputs, digits=digits, **options).to_json()
    except NotCertified:
        return f"{operation} refused"
    for name, values in scalars.items():
        texts = got[name] if isinstance(got[name], list) else [got[name]]
        if len(texts) != len(values):
            raise Fault(f"{len(texts)} {name} in place of {len(values)}")
        for text, value in zip(texts, values, strict=True):
            if not is_rounded(text, as_fraction(value), digits):
                raise Fault(f"{name} has {text}, which is not correctly rounded")
    for name, columns in vectors.items():
        for place, column in columns.items():
            if not _is_near([row[place] for row in got[name]], column, digits):
                raise Fault(f"column {place + 1} of {name} is off by more than 1e-{digits}")
    return f"{operation} right"


def _as_input(matrix: fmpq_mat) -> list[list[Fraction]] | list[list[float]]:
    rows = [[as_fraction(x) for x in row] for row in matrix.tolist()]
    if all(abs(x) < 1e300 and float(x) == x for row in rows for x in row):
        return [[float(x) for x in row] for row in rows]
    return rows


def is_rounded(text: str, value: Fraction, digits: int) -> bool:
    """Whether no other number of so many significant digits is nearer to the value."""
    if not value or not Decimal(text):
        return Decimal(text) == value
    decade = Fraction(10) ** Decimal(text).adjusted()
    step: Fraction = decade / (10 if abs(value) < decade else 1) / 10 ** (digits - 1)
    return (Fraction(text) / step).denominator == 1 and abs(Fraction(text) - value) <= step / 2


def _is_near(texts: list[str], column: list[fmpq], digits: int) -> bool:
    pairs = [(Fraction(text), as_fraction(x)) for text, x in zip(texts, column, strict=True)]
    return any(all(abs(a - sign * b) * 10**digits <= 1 for a, b in pairs) for sign in (1, -1))
