"""`exactproj book`."""

import argparse
import sys
from pathlib import Path

from exactproj.cli import claims
from exactproj.errors import Status
from exactproj.extras import require_extra


def configure(parser: argparse.ArgumentParser) -> None:
    claims.add_options(parser)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="where to write it")


def run(arguments: argparse.Namespace) -> Status:
    require_extra("book", "exactproj book")
    from exactproj.book import site
    from exactproj.book.sources import read_sources, with_claims
    from exactproj.cli import terminal

    site.require_room(arguments.out)
    sources = read_sources(claims.paths(arguments))
    book = site.Book(sources)
    with terminal.working():
        verdicts = book.take(claims.explained(with_claims(sources), arguments))
        book.write(arguments.out)
    for verdict in verdicts:
        if not verdict:
            print(f"{verdict.place}: {verdict.outcome}", file=sys.stderr)
    print(f"{arguments.out / site.FRONT}: {verdicts.summary or 'no claims'}")
    return verdicts.status
