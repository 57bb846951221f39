"""`exactproj campaign`."""

import argparse
import json
from textwrap import indent

from exactproj import parallel
from exactproj.campaign import PARTS, Tally, run_campaign
from exactproj.cli.terminal import say, working
from exactproj.errors import InputError, Status


def configure(parser: argparse.ArgumentParser) -> None:
    for part, count in PARTS.items():
        parser.add_argument(
            f"--{part}", type=int, metavar="N", help=f"cases of this part (in full, {count})"
        )
    parser.epilog = "With no counts, every part runs in full. With some, only those parts run."
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="(default 0)")
    parser.add_argument(
        "--first", type=int, default=0, metavar="N", help="the first case's number, to repeat one"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parallel.add_options(parser)


def run(arguments: argparse.Namespace) -> Status:
    given = {part: count for part in PARTS if (count := getattr(arguments, part)) is not None}
    if given and (min(given.values()) < 0 or not any(given.values())):
        raise InputError("campaign: no count may be negative, and one must be positive")
    with working(), parallel.executor(arguments.jobs, arguments.scheduler) as pool:
        tallies = run_campaign(given or PARTS, arguments.seed, pool, arguments.first)
    if arguments.json:
        parts = {
            part: {
                "outcomes": {name: str(count) for name, count in sorted(tally.outcomes.items())},
                "faults": [fault._asdict() | {"case": str(fault.case)} for fault in tally.faults],
            }
            for part, tally in tallies.items()
        }
        print(json.dumps({"seed": str(arguments.seed), "parts": parts}, indent=1))
    else:
        for part, tally in tallies.items():
            _print(part, tally, arguments.seed)
    return Status.WRONG if any(tally.faults for tally in tallies.values()) else Status.OK


def _print(part: str, tally: Tally, seed: int) -> None:
    say(f"{part}: {tally.outcomes.total()} cases, {len(tally.faults)} faults")
    for outcome, count in sorted(tally.outcomes.items()):
        say(f"{count:>9}  {outcome}")
    for number, complaint, subject in tally.faults:
        say(f"FAULT: exactproj campaign --{part} 1 --seed {seed} --first {number}")
        for line in indent(f"{subject}\n{complaint}", "    ").splitlines():
            say(line)
