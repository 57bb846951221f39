"""The checker that has the last word on every number. It trusts no guess and imports no guesser.

docs/guarantee.md proves each bound used here.
"""

from exactproj.certifier.pencil import Pencil
from exactproj.certifier.reals import Imprecise, Real
from exactproj.certifier.rounding import Digits, Precision
from exactproj.certifier.spectrum import Pairs, Spectrum, certify_pairs, certify_spectrum
from exactproj.certifier.vectors import Vectors

__all__ = [
    "Digits",
    "Imprecise",
    "Pairs",
    "Pencil",
    "Precision",
    "Real",
    "Spectrum",
    "Vectors",
    "certify_pairs",
    "certify_spectrum",
]
