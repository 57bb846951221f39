"""Exact rational matrices, multiplied by BLAS."""

from exactproj.exact.gram import gram
from exactproj.exact.limbs import Limbs
from exactproj.exact.matrix import Matrix

__all__ = ["Limbs", "Matrix", "gram"]
