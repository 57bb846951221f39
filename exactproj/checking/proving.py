"""The prover, with a memory that outlasts the process and a time limit for each cited claim."""

from pathlib import Path
from time import monotonic
from typing import NamedTuple

from exactproj.checking.alarm import GRACE_SECONDS, alarm
from exactproj.checking.cache import Cache
from exactproj.kernel.rules import Theorem
from exactproj.language import Claim, Document
from exactproj.search.dump import dump
from exactproj.search.prover import Proof, Prover, Unproved

_WORTH_KEEPING_SECONDS = 0.05


class Known(NamedTuple):
    theorem: Theorem
    lemmas: tuple[str, ...]


class CachingProver(Prover):
    """A cited claim is a claim of its own: its time is not charged to the one that cites it."""

    def __init__(self, folder: Path | None, timeout: float) -> None:
        super().__init__(recall=self._recall)
        self.cache = Cache(folder) if folder else None
        self.timeout = timeout
        self.cited_seconds = 0.0
        self._recalled: dict[Claim, Known | None] = {}
        self._unproved: dict[Claim, Unproved] = {}
        self._is_busy = False

    def known(self, claim: Claim) -> Known | None:
        """The claim's proof from the cache, replayed by the kernel."""
        if self.cache and claim not in self._recalled:
            found = self.cache.recall(claim)
            self._recalled[claim] = found and Known(*found)
        return self._recalled[claim] if self.cache else None

    def _recall(self, claim: Claim) -> Theorem | None:
        found = self.known(claim)
        return found.theorem if found else None

    def prove(self, claim: Claim, document: Document, seconds: float, effort: int = 3) -> Proof:
        if self._is_busy:
            return self._prove_cited(claim, document)
        self._is_busy = True
        try:
            return super().prove(claim, document, seconds, effort)
        finally:
            self._is_busy = False

    def _prove_cited(self, claim: Claim, document: Document) -> Proof:
        if claim in self._unproved:
            raise self._unproved[claim]
        start, before = monotonic(), self.cited_seconds
        try:
            with alarm(self.timeout + GRACE_SECONDS):
                proof = super().prove(claim, document, self.timeout)
                self.keep(claim, proof, monotonic() - start)
        except Unproved as failure:
            self._unproved[claim] = failure
            raise
        finally:
            self.cited_seconds = before + monotonic() - start
        return proof

    def keep(self, claim: Claim, proof: Proof, seconds: float) -> None:
        if self.cache and seconds > _WORTH_KEEPING_SECONDS:
            self.cache.keep(claim, dump(proof.theorem), tuple(proof.lemmas))
