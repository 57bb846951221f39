"""Certified reference answers: a guess, the certifier, then correct rounding."""

from exactproj.numerics.angles import Angles, angles
from exactproj.numerics.correlations import Cca, cca
from exactproj.numerics.covariances import Covariance, covariance
from exactproj.numerics.discriminants import Lda, lda
from exactproj.numerics.dissociation import Dissociation, dissociation
from exactproj.numerics.dominant import Power, power
from exactproj.numerics.eigen import Eigh, eigh
from exactproj.numerics.principal import Pca, pca
from exactproj.numerics.regression import Regression, regress
from exactproj.numerics.results import Result
from exactproj.numerics.singular import Svd, svd
from exactproj.numerics.true_scores import TrueScore, true_score

__all__ = [
    "Angles",
    "Cca",
    "Covariance",
    "Dissociation",
    "Eigh",
    "Lda",
    "Pca",
    "Power",
    "Regression",
    "Result",
    "Svd",
    "TrueScore",
    "angles",
    "cca",
    "covariance",
    "dissociation",
    "eigh",
    "lda",
    "pca",
    "power",
    "regress",
    "svd",
    "true_score",
]
