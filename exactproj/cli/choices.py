"""The options by which `vectors` and `audit` choose cases."""

import argparse
from typing import Any

from exactproj import parallel

_PATTERNS = {
    "operation": "eigh, svd, pca, ...",
    "family": "see `exactproj vectors --list`",
    "precision": "float64, float32",
    "level": "1 (easiest) to 6",
    "id": "such as angles/tiny-and-large/3",
    "exclude": "families to leave out",
}


def add_choices(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("choosing cases", "Separate names by commas; * and ? match.")
    for name, summary in _PATTERNS.items():
        group.add_argument(f"--{name}", action="append", metavar="NAMES", help=summary)
    group.add_argument("--size", type=int, metavar="N", help="order, or columns of data: 4 to 200")
    group.add_argument("--seed", type=int, default=0, metavar="S", help="default 0")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    parallel.add_options(parser)


def choices(arguments: argparse.Namespace) -> dict[str, Any]:
    given = {name: getattr(arguments, name) for name in (*_PATTERNS, "size", "seed")}
    return {name: value for name, value in given.items() if value is not None}
