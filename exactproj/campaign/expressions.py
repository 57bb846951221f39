"""Random well-shaped expressions, as text, and the declarations that they need."""

from collections.abc import Callable
from random import Random

SIZES = ("n", "n", "n", "n", "m", "m", "1", "2", "n + m", "n + 1", "k")

_SQUARE = ("symmetric", "skew", "idempotent", "projector", "orthogonal", "invertible", "psd", "pd")
_OBLONG = ("full_column_rank", "full_row_rank")
_SCALAR = ("positive", "nonnegative", "nonzero")
_BOUNDS = ("k", "k", "k + 1", "2")


class Writer:
    """Declares variables as it goes, and uses them again so that terms have parts in common."""

    def __init__(self, random: Random) -> None:
        self.random = random
        self.declarations = ["let n, m, k : size"]
        self._known: dict[tuple[str, str, bool], list[str]] = {}
        self._indices: list[str] = []

    def variable(self, rows: str, cols: str, property_: str = "") -> str:
        """With a property, a new variable; without, perhaps an old one or a random property."""
        random = self.random
        is_member = bool(self._indices) and random.random() < 0.7
        known = self._known.setdefault((rows, cols, is_member), [])
        if property_ or random.random() > len(known) / 2.5:
            if not property_ and random.random() < 0.25:
                fitting = _OBLONG if rows != cols else _SCALAR if rows == "1" else _SQUARE
                property_ = random.choice(fitting)
            known.append(f"V{len(self.declarations)}")
            sort = "scalar" if rows == cols == "1" else f"matrix({rows}, {cols})"
            index, extent = ("[i]", " for i <= k") if is_member else ("", "")
            self.declarations.append(f"let {known[-1]}{index} : {sort} {property_}{extent}")
            name = known[-1]
        else:
            name = random.choice(known)
        return f"{name}[{random.choice(self._indices)}]" if is_member else name

    def indexed(self, write: Callable[[], str]) -> tuple[str, str]:
        """A new index, and text in which it may occur."""
        self._indices.append(index := f"i{len(self._indices)}")
        body = write()
        self._indices.pop()
        return index, body

    def expression(self, rows: str, cols: str, depth: int) -> str:
        """Text that needs no brackets around it."""
        if depth <= 0:
            return self.variable(rows, cols)
        form = self.random.choice(_forms(rows, cols, self.random.choice(SIZES)))
        return self._fill(form, depth - 1)

    def _fill(self, form: str, depth: int) -> str:
        """`<<a|b>>` stands for any a x b expression, and `{@ <= bound: ...}` binds an index."""
        if "{" in form:
            before, rest = form.split("{")
            head, body = rest.removesuffix("}").split(":")
            index, text = self.indexed(lambda: self._fill(body, depth))
            head = head.replace("BOUND", self.random.choice(_BOUNDS))
            return f"{before}({head}:{text})".replace("@", index)
        text, *holes = form.split("<<")
        for hole in holes:
            shape, after = hole.split(">>")
            rows, cols = shape.split("|")
            text += self.expression(rows, cols, depth - self.random.randint(0, 1)) + after
        return text


def _forms(rows: str, cols: str, inner: str) -> list[str]:
    def hole(rows: str, cols: str) -> str:
        return f"<<{rows}|{cols}>>"

    same, turned, scalar = hole(rows, cols), hole(cols, rows), hole("1", "1")
    product = f"({hole(rows, inner)} * {hole(inner, cols)})"
    forms = [product, product, product, f"({same} + {same})", f"({same} - {same})", f"({turned}')"]
    forms += [f"({scalar} * {same})", f"(2 * {same})", f"({same} / 3)", f"pinv({turned})"]
    forms += [f"sum{{@ <= BOUND: {same}}}"]
    if " + " in rows or rows == "2":
        top, bottom = rows.replace("2", "1 + 1").split(" + ")
        forms += [f"([{hole(top, cols)}; {hole(bottom, cols)}])"] * 4
    if " + " in cols or cols == "2":
        left, right = cols.replace("2", "1 + 1").split(" + ")
        forms += [f"([{hole(rows, left)}, {hole(rows, right)}])"] * 4
    if rows == "k":
        forms += [f"stack{{@ <= k: {hole('1', cols)}}}"] * 3
    if cols == "k":
        forms += [f"join{{@ <= k: {hole(rows, '1')}}}"] * 3
    if rows == cols:
        forms += [f"inv({same})", f"proj({hole(rows, inner)})", f"(I({rows}) - {same})"]
        forms += [f"({same}^2)", f"({same}^k)", f"prod{{@ <= BOUND: {same}}}"]
    if rows == cols == "k":
        forms += [f"diag{{@ <= k: {scalar}}}"] * 3
    if rows == cols == "1":
        square = hole(inner, inner)
        forms += [f"tr({square})", f"tr({square})", f"det({square})", f"rank({hole(inner, 'm')})"]
        forms += [f"abs({scalar})", f"({scalar} / {scalar})", f"({inner})"]
    elif cols == "1":
        forms += [f"ones({rows})", f"unit({rows}, 2)", f"unit({rows}, k)"]
    return forms
