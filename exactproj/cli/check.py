"""`exactproj check`."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from exactproj import parallel
from exactproj.checking import certificates
from exactproj.checking.alarm import DEFAULT_SECONDS, require_timeout
from exactproj.checking.cache import default_folder
from exactproj.checking.inputs import Text, gather
from exactproj.checking.verdicts import Verdict, Verdicts
from exactproj.errors import InputError, Status

_MOST_JOBS_UNASKED = 4  # for the shipped proofs; more would only repeat each other's lemmas
_COLOURS = {Status.OK: 32, Status.WRONG: 31, Status.UNDECIDED: 33}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a .claim or Markdown file, a folder, or - (default: the shipped proofs)",
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parser.add_argument(
        "--timeout",
        type=float,
        default=DEFAULT_SECONDS,
        metavar="SECONDS",
        help="for each claim (default %(default)g)",
    )
    parser.add_argument(
        "--certificate", type=Path, metavar="OUT.json", help="write the proofs, for `replay`"
    )
    parser.add_argument(
        "--entrywise",
        action="store_true",
        help="have SymPy check identities again, with symbolic entries at small sizes",
    )
    parser.add_argument(
        "-q", "--quiet", action="store_true", help="print only the claims that are not as expected"
    )
    parser.add_argument("--no-repairs", action="store_true", help="suggest no repairs")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor keep old proofs")
    parallel.add_options(parser)
    parser.set_defaults(jobs=None)


def run(arguments: argparse.Namespace) -> Status:
    require_timeout(arguments.timeout)
    texts = gather(arguments.paths or [_shipped()])
    if arguments.certificate:
        _require_writable(arguments.certificate, texts)
    found = []
    for verdict in _decided(texts, arguments):
        found.append(verdict)
        if not arguments.json and not (arguments.quiet and verdict):
            _print(verdict)
    verdicts = Verdicts(found)
    if arguments.certificate:
        certificates.write(arguments.certificate, verdicts)
    print(json.dumps(verdicts.to_json(), indent=1) if arguments.json else verdicts.summary)
    return verdicts.status


def _shipped() -> Path:
    from exactproj.search.library import shipped_folder

    folder = shipped_folder()
    return folder.relative_to(Path.cwd()) if folder.is_relative_to(Path.cwd()) else folder


def _require_writable(path: Path, texts: list[Text]) -> None:
    """Before the work, and not after it."""
    if path.resolve() in {Path(text.file).resolve() for text in texts}:
        raise InputError(f"{path}: the certificate would overwrite these claims")
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"{path}: --certificate needs a file name, in a folder that exists")


def _decided(texts: list[Text], arguments: argparse.Namespace) -> Iterator[Verdict]:
    from exactproj.checking.decision import Options, decide_nth

    options = Options(
        timeout=arguments.timeout,
        cache=None if arguments.no_cache else default_folder(),
        certify=arguments.certificate is not None,
        repairs=not arguments.no_repairs,
        entrywise=arguments.entrywise,
    )
    tasks = [(text, number) for text in texts for number in range(len(text.document.claims))]
    jobs = arguments.jobs
    if jobs is None:
        jobs = 1 if arguments.paths else min(os.cpu_count() or 1, _MOST_JOBS_UNASKED)
    with parallel.executor(jobs, arguments.scheduler) as pool:
        yield from pool.map(decide_nth, *zip(*tasks, strict=True), [options] * len(tasks))


def _print(verdict: Verdict) -> None:
    outcome = verdict.outcome
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        outcome = f"\033[1;{_COLOURS[verdict.status]}m{outcome}\033[0m"
    print(f"{verdict.place}: {outcome}", *verdict.details(), sep="\n    ", flush=True)
