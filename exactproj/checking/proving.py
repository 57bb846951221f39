"""The prover, with a memory that outlasts the process and a time limit for each cited claim."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from time import monotonic
from typing import Any, NamedTuple

from exactproj.checking.alarm import GRACE_SECONDS, Overdue, alarm
from exactproj.checking.cache import Cache, fingerprint
from exactproj.checking.pieces import Certificate, Piece, Replayer, lemma_keys
from exactproj.kernel.certificate import check
from exactproj.kernel.formulas import TRUE
from exactproj.kernel.rules import RULES, Theorem, follows
from exactproj.kernel.terms import Rejected
from exactproj.language import Claim, Document
from exactproj.search.budget import clock_stopped
from exactproj.search.dump import ancestry, dump
from exactproj.search.prover import Proof, Prover


class Known(NamedTuple):
    theorem: Theorem
    lemmas: tuple[str, ...]


class CachingProver(Prover):
    """A cited claim is a claim of its own: its time is not charged to the one that cites it."""

    def __init__(self, folder: Path | None, timeout: float, keeps_steps: bool = False) -> None:
        super().__init__(recall=self._recall)
        self.cache = Cache(folder) if folder else None
        self.timeout = timeout
        self.keeps_steps = keeps_steps
        self.uncharged_seconds = 0.0
        self._stepwise: dict[str, Known] = {}  # by fingerprint
        self._cited: dict[str, Known] = {}  # by fingerprint
        self._pieces: dict[str, Piece] = {}
        self._keys: dict[Theorem, str] = {}
        self._replayer = Replayer(self._fetch, timeout + GRACE_SECONDS)
        self._is_busy = False

    @contextmanager
    def _uncharged(self) -> Iterator[None]:
        start, before = monotonic(), self.uncharged_seconds
        try:
            with clock_stopped():
                yield
        finally:
            self.uncharged_seconds = before + monotonic() - start

    def prove(self, claim: Claim, document: Document, seconds: float, effort: int = 3) -> Proof:
        if self._is_busy:
            return self._prove_cited(claim, document)
        self._is_busy = True
        try:
            return self._with_steps_kept(claim, super().prove(claim, document, seconds, effort))
        finally:
            self._is_busy = False

    def _prove_cited(self, claim: Claim, document: Document) -> Proof:
        with self._uncharged(), alarm(self.timeout + GRACE_SECONDS):
            proof = super().prove(claim, document, self.timeout)
            self._cited[fingerprint(claim)] = known = Known(proof.theorem, tuple(proof.lemmas))
            self.keep(claim, known)
        return self._with_steps_kept(claim, proof)

    def _with_steps_kept(self, claim: Claim, proof: Proof) -> Proof:
        """A certificate leaves out the written steps that it does not need. A reader wants all."""
        if self.keeps_steps and claim.steps:
            main = RULES[proof.theorem.rule](*proof.theorem.args)  # a copy is not cut as a lemma
            bundle = follows(TRUE, main, *(theorem for _, theorem in proof.steps))
            cited = (self.names[t] for t in ancestry(bundle, self.names) if t in self.names)
            known = self._stepwise[fingerprint(claim)] = Known(bundle, tuple(cited))
            if self.cache:
                key, pieces = self.certificate(bundle)
                self.cache.keep(f"{fingerprint(claim)}-steps", key, known.lemmas, pieces)
        return proof

    def stepwise(self, claim: Claim, document: Document) -> Known:
        """A theorem whose premises are the claim's, and then its written steps', innermost first."""
        claim_print = fingerprint(claim)
        if claim_print not in self._stepwise:
            if self.cache and (entry := self.cache.entry(f"{claim_print}-steps")):
                with suppress(Rejected, Overdue):
                    return Known(self._replayer.theorem(entry[0]), entry[1])
            self.prove(claim, document, self.timeout)
        return self._stepwise[claim_print]

    def known(self, claim: Claim) -> Known | None:
        """A proof from before: of a cited claim, or from the cache through the kernel."""
        if not self.cache and not self._cited:
            return None
        claim_print = fingerprint(claim)
        if claim_print in self._cited:
            return self._cited[claim_print]
        if self.cache and (entry := self.cache.entry(claim_print)):
            with self._uncharged(), suppress(Rejected, Overdue):
                theorem = check(self._replayer.theorem(entry[0]), claim.statement)
                self._keys[theorem] = entry[0]
                return Known(theorem, entry[1])
        return None

    def _recall(self, claim: Claim) -> Theorem | None:
        found = self.known(claim)
        return found.theorem if found else None

    def _fetch(self, key: str) -> Any:
        if self.cache and key.isalnum() and (text := self.cache.piece_text(key)):
            with suppress(ValueError, RecursionError):
                lines = json.loads(text)
                self._pieces[key] = Piece(text, lemma_keys(lines))
                return lines
        return None

    def _key(self, theorem: Theorem) -> str:
        if theorem not in self._keys:
            steps = ancestry(theorem, self.names)
            lemmas = {t: self._key(t) for t in steps if t in self.names and t is not theorem}
            piece = Piece.of(dump(theorem, lemmas))
            self._keys[theorem] = key = piece.key
            self._pieces[key] = piece
            self._replayer.theorems.setdefault(key, theorem)
        return self._keys[theorem]

    def certificate(self, theorem: Theorem) -> Certificate:
        waiting = [root := self._key(theorem)]
        pieces: dict[str, Piece] = {}
        while waiting:
            if (key := waiting.pop()) not in pieces:
                pieces[key] = self._pieces[key]
                waiting += pieces[key].uses
        return Certificate(root, pieces)

    def keep(self, claim: Claim, known: Known) -> None:
        if self.cache:
            key, pieces = self.certificate(known.theorem)
            self.cache.keep(fingerprint(claim), key, known.lemmas, pieces)
