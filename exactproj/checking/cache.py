"""The files in which proofs are kept between runs. One that is damaged counts as absent."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from exactproj.checking.pieces import Piece, digest
from exactproj.files import write_atomically
from exactproj.kernel.certificate import VERSION
from exactproj.language import Claim
from exactproj.language.document import Induction, Step


def default_folder() -> Path:
    if chosen := os.environ.get("EXACTPROJ_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("exactproj")


def fingerprint(claim: Claim) -> str:
    """The steps count too: a proof that was edited must be checked again."""
    return digest(repr((claim.statement, [*_outline(claim.steps)])))


def _outline(steps: tuple[Step, ...]) -> Iterator[object]:
    """The steps without their lines and comments."""
    for step in steps:
        blocks = ("base", "step") if isinstance(step, Induction) else ("steps",)
        for name, value in vars(step).items():
            if name not in ("line", "comment"):
                yield [*_outline(value)] if name in blocks else value


class Cache:
    """Pieces by their keys; and for a claim, the key of its piece and its lemmas' names."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder / f"proofs-{VERSION}"
        self.stored: set[str] = set()  # the pieces that are known to be there

    def entry(self, claim_print: str) -> tuple[str, tuple[str, ...]] | None:
        with suppress(OSError, ValueError, RecursionError):
            match json.loads((self.folder / f"claim-{claim_print}.json").read_bytes()):
                case [str(key), *lemmas] if key.isalnum():
                    return key, tuple(map(str, lemmas))
        return None

    def piece_text(self, key: str) -> str | None:
        with suppress(OSError, ValueError):
            text = (self.folder / f"{key}.json").read_text("utf-8")
            if digest(text) == key:
                self.stored.add(key)
                return text
        return None

    def keep(
        self, claim_print: str, key: str, lemmas: tuple[str, ...], pieces: dict[str, Piece]
    ) -> None:
        """The claim's entry is written last, so that another process finds all that it needs."""
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            for name in pieces.keys() - self.stored:
                write_atomically(self.folder / f"{name}.json", pieces[name].text)
                self.stored.add(name)
            write_atomically(self.folder / f"claim-{claim_print}.json", json.dumps([key, *lemmas]))
