"""Text files: their lines, and the cells that a delimiter makes of them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import BinaryIO, TypeAlias

import chardet

from exactproj import progress
from exactproj.errors import InputError
from exactproj.readers import limits
from exactproj.readers.layout import Row
from exactproj.readers.numbers import is_number
from exactproj.readers.options import Options
from exactproj.readers.sheets import SheetTable

Opener: TypeAlias = Callable[[], BinaryIO]
Lines: TypeAlias = Callable[[], Iterator[str]]

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "cp1251", "cp932"]
_DELIMITERS = "\t;|, "
_BLOCK = 1 << 18


def line_reader(origin: str, opener: Opener, encoding: str | None) -> Lines:
    if encoding is None:
        with opener() as file:
            encoding = chardet.detect(file.read(_BLOCK), include_encodings=_ENCODINGS)["encoding"]
    if encoding is None:
        raise InputError(f"{origin}: is not text, an xlsx workbook or a .npy file")
    return partial(_lines, origin, opener, encoding)


def delimited_table(origin: str, lines: Lines, options: Options) -> SheetTable:
    head = [line[:2000] for line in islice(filter(str.strip, lines()), 60)]
    delimiter, skipped = options.delimiter, 0
    if head and (hint := re.fullmatch(r'"?sep=([^"\r\n])"?\s*', head[0])):  # as Excel reads it
        delimiter, skipped = delimiter or hint[1], 1
    delimiter = delimiter or _find_delimiter(head)

    def rows() -> Iterator[Row]:
        return islice(_rows(origin, lines(), delimiter), skipped, None)

    return SheetTable(origin, rows, options, delimiter)


def _lines(origin: str, opener: Opener, encoding: str) -> Iterator[str]:
    with opener() as file:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        try:
            text = io.TextIOWrapper(file, encoding, errors="backslashreplace")
            while block := text.read(_BLOCK) + text.readline(limits.LINE_LENGTH):
                *whole, rest = block.split("\n")
                if len(rest) >= limits.LINE_LENGTH:
                    raise InputError(
                        f"{origin}: a line is over the limit of {limits.LINE_LENGTH:,} characters"
                    )
                progress.report(f"reading {origin}", file.tell(), size)
                yield from [*whole, rest] if rest else whole
        except (LookupError, UnicodeError) as error:
            raise InputError(f"{origin}: cannot be read as {encoding} ({error})") from None


def _rows(origin: str, lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[Row]:
    if delimiter == " ":
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{origin}, line {line}: a quotation mark is out of place, or a cell is too long"
            f" ({error})"
        ) from None


def _find_delimiter(head: list[str]) -> str:
    """The first delimiter that sets numbers apart in a fair share of the lines."""
    splits = {
        d: [cells for line in head for _, cells in _rows("", [line], d, strict=False)]
        for d in _DELIMITERS
    }
    scores = {
        d: sum(len(cells) > 1 and any(map(is_number, cells)) for cells in rows)
        for d, rows in splits.items()
    }
    # One column with a title that holds a number is not a table of several.
    if 2 * max(scores.values()) <= sum(is_number(line) and "," not in line for line in head) and (
        not any(" " in line.strip() and is_number(line) for line in head)
    ):
        return "\t"
    best = next(d for d in _DELIMITERS if 2 * scores[d] >= max(scores.values()))
    last = splits[" "][-1] if head else []
    if best == "," and len(last) > 1 and all(is_number(c) and c[-1] != "," for c in last):
        return " "  # 1,5 2,5
    return best
