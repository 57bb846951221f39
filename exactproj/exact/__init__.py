"""Exact rational matrices, multiplied by BLAS."""

from exactproj.exact.gram import gram
from exactproj.exact.limbs import Limbs
from exactproj.exact.matrix import Matrix
from exactproj.exact.modular import independent_columns, rank

__all__ = ["Limbs", "Matrix", "gram", "independent_columns", "rank"]
