"""Certified reference answers: a guess, the certifier, then correct rounding."""

from exactproj.numerics.correlations import Cca, cca
from exactproj.numerics.discriminants import Lda, lda
from exactproj.numerics.eigen import Eigh, eigh
from exactproj.numerics.principal import Pca, pca
from exactproj.numerics.regression import Regression, regress
from exactproj.numerics.results import Result
from exactproj.numerics.singular import Svd, svd

__all__ = [
    "Cca",
    "Eigh",
    "Lda",
    "Pca",
    "Regression",
    "Result",
    "Svd",
    "cca",
    "eigh",
    "lda",
    "pca",
    "regress",
    "svd",
]
