"""The file that `check --certificate` writes, and its replay by the kernel alone."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from exactproj.checking.alarm import Overdue, alarm
from exactproj.checking.verdicts import Verdict
from exactproj.errors import InputError, Status
from exactproj.files import write_atomically
from exactproj.kernel.certificate import VERSION, replay
from exactproj.kernel.terms import Rejected
from exactproj.language import Claim

FORMAT = "exactproj-certificate"
MOST_BYTES = 100_000_000


class Replayed(NamedTuple):
    claim: Claim
    outcome: Literal["accepted", "rejected", "skipped", "unfinished"]
    reason: str | None = None


def write(path: Path, verdicts: Iterable[Verdict]) -> None:
    proofs = [
        {"name": verdict.name, "file": verdict.file, "lines": verdict.certificate}
        for verdict in verdicts
        if verdict.certificate is not None
    ]
    content = {"format": FORMAT, "version": VERSION, "proofs": proofs}
    write_atomically(path, json.dumps(content, separators=(",", ":")) + "\n")


def load(path: Path) -> dict[str, list[dict[str, Any]]]:
    """The proofs of a certificate, by the names of their claims."""
    with path.open("rb") as stream:
        raw = stream.read(MOST_BYTES + 1)
    if len(raw) > MOST_BYTES:
        raise InputError(f"{path}: a certificate may have at most {MOST_BYTES:,} bytes")
    try:
        content = json.loads(raw)
    except json.JSONDecodeError as error:
        place = f"{path}:{error.lineno}:{error.colno}"
        raise InputError(f"{place}: this is not JSON: {error.msg}") from None
    except (ValueError, RecursionError):
        raise InputError(f"{path}: this is not a certificate") from None
    match content:
        case {"format": str(kind), "version": version, "proofs": list(entries)} if kind == FORMAT:
            if version != VERSION:
                hint = "hint: make it again with `exactproj check --certificate`"
                raise InputError(f"{path}: only certificates of version {VERSION} are read\n{hint}")
        case _:
            raise InputError(f"{path}: this is not a certificate of `exactproj check`")
    proofs = defaultdict(list)
    for number, entry in enumerate(entries, 1):
        match entry:
            case {"name": str(name), "lines": list()}:
                proofs[name].append(entry)
            case _:
                raise InputError(f"{path}: proof {number} lacks its name or its lines")
    return proofs


def replay_all(
    claims: Iterable[Claim], proofs: dict[str, list[dict[str, Any]]], seconds: float
) -> Iterator[Replayed]:
    for claim in claims:
        try:
            with alarm(seconds):
                result = _replay(claim, proofs.get(claim.name, []))
        except (Overdue, MemoryError):
            result = Replayed(claim, "unfinished", f"not replayed within {seconds:g} s")
        yield result


def _replay(claim: Claim, candidates: list[dict[str, Any]]) -> Replayed:
    """Files may have been moved, so any proof under the claim's name is tried."""
    complaints = []
    for proof in sorted(candidates, key=lambda proof: proof.get("file") != claim.file):
        try:
            replay(proof["lines"], claim.statement)
        except Rejected as error:
            complaints.append(str(error))
            continue
        if claim.keyword == "refute":
            return Replayed(claim, "rejected", "it is proved, but was expected to be refuted")
        return Replayed(claim, "accepted")
    if claim.keyword == "refute":
        return Replayed(claim, "skipped", "it is expected to be refuted, and needs no proof")
    return Replayed(claim, "rejected", [*complaints, "the certificate has no proof of it"][0])


def status(results: Iterable[Replayed]) -> Status:
    outcomes = {result.outcome for result in results}
    if "rejected" in outcomes:
        return Status.WRONG
    return Status.OK if outcomes - {"skipped"} == {"accepted"} else Status.UNDECIDED
