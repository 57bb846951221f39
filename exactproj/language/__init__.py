"""The claim language: text becomes the kernel's syntax trees, with every shape resolved."""

from exactproj.language.document import Claim, Document
from exactproj.language.printing import show
from exactproj.language.sizes import shape
from exactproj.language.statements import NoClaims, parse, read

__all__ = ["Claim", "Document", "NoClaims", "parse", "read", "shape", "show"]
