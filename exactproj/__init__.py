"""Prove or refute matrix formulas, and judge float code by certified digits."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from exactproj.errors import ExactprojError as ExactprojError
from exactproj.errors import InputError as InputError
from exactproj.errors import NotCertified as NotCertified

# Each name is imported on first use, so that the command line starts quickly.
_HOMES: dict[str, str] = {
    "assert_correct": "grading",
    "compare": "grading",
    "power": "numerics",
    "true_score": "numerics",
    "covariance": "numerics",
    "prove": "explain.api",
    "check": "checking.api",
    "derive_rotation": "checking.rotation",
    "angles": "numerics",
    "cca": "numerics",
    "dissociation": "numerics",
    "eigh": "numerics",
    "lda": "numerics",
    "pca": "numerics",
    "regress": "numerics",
    "svd": "numerics",
    "ReadingNote": "readers",
    "load": "readers",
}

if TYPE_CHECKING:
    from exactproj.checking.api import check as check
    from exactproj.checking.rotation import derive_rotation as derive_rotation
    from exactproj.explain.api import prove as prove
    from exactproj.grading import assert_correct as assert_correct
    from exactproj.grading import compare as compare
    from exactproj.numerics import cca as cca
    from exactproj.numerics import covariance as covariance
    from exactproj.numerics import eigh as eigh
    from exactproj.numerics import lda as lda
    from exactproj.numerics import pca as pca
    from exactproj.numerics import power as power
    from exactproj.numerics import regress as regress
    from exactproj.numerics import svd as svd
    from exactproj.numerics import true_score as true_score
    from exactproj.numerics.angles import angles as angles
    from exactproj.numerics.dissociation import dissociation as dissociation
    from exactproj.readers import ReadingNote as ReadingNote
    from exactproj.readers import load as load

__all__ = ["ExactprojError", "InputError", "NotCertified", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'exactproj' has no attribute {name!r}")
    globals()[name] = value = getattr(import_module(f"exactproj.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
