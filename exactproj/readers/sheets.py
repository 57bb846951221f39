"""A table that arrives as rows of text cells, from a text file or a workbook."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import dropwhile, islice

from exactproj.errors import InputError
from exactproj.readers.columns import Column
from exactproj.readers.layout import Row, find_layout, is_blank, is_decoration
from exactproj.readers.options import Options, note
from exactproj.readers.table import Table

_SAMPLE_ROWS = 500
_SAMPLE_CELLS = 20_000
_CHUNK_CELLS = 1 << 16
_MOST_CHUNK_CELLS = 1 << 21
_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "mean", "average"}


class SheetTable(Table):
    def __init__(
        self, origin: str, rows: Callable[[], Iterator[Row]], options: Options, delimiter: str
    ) -> None:
        self._all_rows, self._skip, self._delimiter = rows, options.skip, delimiter
        self._layout = find_layout(origin, sample(self._rows()), options, delimiter)
        super().__init__(origin, self._layout.names, self._layout.label_columns, options.as_)

    def _rows(self) -> Iterator[Row]:
        rows = self._all_rows()
        return (row for row in rows if row[0] not in self._skip) if self._skip else rows

    def _chunks(self, indices: Sequence[int]) -> Iterator[list[Column]]:
        layout = self._layout
        # The cost of closing a chunk grows as the square of the columns, so wide ones are longer.
        size = min(
            max(_CHUNK_CELLS // layout.width, 8 * len(indices)), _MOST_CHUNK_CELLS // layout.width
        )
        rows = self._whole_rows()
        ending: list[Row] = []
        while chunk := list(islice(rows, size)):
            lines, cells = zip(*chunk, strict=True)
            columns = list(zip(*cells, strict=True))
            for j in sorted(set(range(layout.width)) - set(layout.columns)):
                if not is_blank(columns[j]):
                    line = next(line for line, row in chunk if row[j].strip())
                    raise InputError(f"{self.origin}, line {line}: column {j + 1} was empty above")
            ending = [*ending, *chunk[-2:]][-2:]
            yield [
                Column(
                    columns[layout.columns[j]], partial(self._place, j, lines), layout.mark, True
                )
                for j in indices
            ]
        if not ending:
            raise InputError(f"{self.origin}: holds no rows of numbers")
        self._refuse_totals(ending)

    def _whole_rows(self) -> Iterator[Row]:
        """The rows of the table, each of the right width."""
        width, first_line = self._layout.width, self._layout.first_line
        gap, is_noted = 0, False
        for row in dropwhile(lambda row: row[0] < first_line, self._rows()):
            line, cells = row
            # Most rows pass this one test: no blank row or comment begins with these characters.
            if len(cells) != width or cells[0][:1] < "+" or cells[0][0] == "`":
                if is_blank(cells) or is_decoration(cells, self._delimiter):
                    gap = gap or line
                    continue
                row = line, self._fitted(line, cells)
            if gap and not is_noted:
                note(f"{self.origin}: left out empty lines or comments, the first at line {gap}")
                is_noted = True
            yield row

    def _fitted(self, line: int, cells: list[str]) -> list[str]:
        width, needed = self._layout.width, self._layout.columns[-1] + 1
        if len(cells) < needed or not is_blank(cells[width:]):
            raise InputError(
                f"{self.origin}, line {line}: has {len(cells)} cell{'s' * (len(cells) > 1)}, but"
                f" the table has {needed} (--skip {line} leaves the line out)"
            )
        return (cells + [""] * width)[:width]

    def _refuse_totals(self, ending: list[Row]) -> None:
        line, cells = ending[-1]
        for j in (self._layout.columns[k] for k in self._layout.label_columns):
            label = cells[j].strip()
            is_own = label in self.names or label == ending[0][1][j].strip()
            if label.rstrip(":").casefold() in _TOTALS and not is_own:
                raise InputError(
                    f"{self.origin}, line {line}: {label!r} looks like a summary of the rows above;"
                    f" leave it out with --skip {line}, or give it another label"
                )

    def _place(self, j: int, lines: Sequence[int], k: int) -> str:
        column = repr(self.names[j]) if self.is_named else self._layout.columns[j] + 1
        return f"{self.origin}, line {lines[k]}, column {column}"


def sample(rows: Iterable[Row]) -> list[Row]:
    """The first rows that are not blank: enough to judge the layout by."""
    taken, cells = list[Row](), 0
    for row in rows:
        if not is_blank(row[1]):
            taken.append(row)
            cells += len(row[1])
        if len(taken) >= _SAMPLE_ROWS or (cells > _SAMPLE_CELLS and len(taken) > 20):
            break
    return taken
