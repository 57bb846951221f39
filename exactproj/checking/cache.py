"""Proofs kept between runs. Each is replayed by the kernel, so a damaged one is only a miss."""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from exactproj.files import write_atomically
from exactproj.kernel import certificate
from exactproj.kernel.rules import Theorem
from exactproj.kernel.terms import Rejected
from exactproj.language import Claim
from exactproj.language.document import Induction, Step


def default_folder() -> Path:
    if chosen := os.environ.get("EXACTPROJ_CACHE"):
        return Path(chosen)
    from platformdirs import user_cache_path

    return user_cache_path("exactproj")


class Cache:
    def __init__(self, folder: Path) -> None:
        self.folder = folder / f"proofs-{certificate.VERSION}"

    def _path(self, claim: Claim) -> Path:
        # The steps are part of the key: a proof that was edited must be checked again.
        key = repr((claim.statement, [*_outline(claim.steps)]))
        return self.folder / f"{sha256(key.encode()).hexdigest()}.json"

    def recall(self, claim: Claim) -> tuple[Theorem, tuple[str, ...]] | None:
        """The theorem, and the names of the lemmas that its proof used."""
        with suppress(OSError, ValueError, TypeError, LookupError, RecursionError, Rejected):
            entry = json.loads(self._path(claim).read_bytes())
            lemmas = tuple(map(str, entry["lemmas"]))
            return certificate.replay(entry["lines"], claim.statement), lemmas
        return None

    def keep(self, claim: Claim, lines: list[certificate.Line], lemmas: tuple[str, ...]) -> None:
        with suppress(OSError):
            self.folder.mkdir(parents=True, exist_ok=True)
            entry = json.dumps({"lemmas": lemmas, "lines": lines}, separators=(",", ":"))
            write_atomically(self._path(claim), entry)


def _outline(steps: tuple[Step, ...]) -> Iterator[object]:
    """The steps without their lines and comments."""
    for step in steps:
        blocks = ("base", "step") if isinstance(step, Induction) else ("steps",)
        for name, value in vars(step).items():
            if name not in ("line", "comment"):
                yield [*_outline(value)] if name in blocks else value
