"""Trees as LaTeX. A formula comes in pieces, so that a narrow page can break between them."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from exactproj.kernel.syntax import (
    Apply,
    Blocks,
    Connective,
    Expr,
    Fold,
    Formula,
    Named,
    Number,
    Property,
    Quantified,
    Relation,
    Size,
    Variable,
)
from exactproj.language import show
from exactproj.language.sizes import ONE

SUM, PRODUCT, FRACTION, RAISED, ATOM = range(5)
LONGEST_PIECE = 36  # characters of the claim language

SIGNS = {"=": "=", "!=": r"\ne", "<=": r"\le", ">=": r"\ge", "<": "<", ">": ">"}
GREEK = [
    "alpha",
    "beta",
    "gamma",
    "delta",
    "epsilon",
    "zeta",
    "eta",
    "theta",
    "iota",
    "kappa",
    "lambda",
    "mu",
    "nu",
    "xi",
    "pi",
    "rho",
    "sigma",
    "tau",
    "upsilon",
    "phi",
    "chi",
    "psi",
    "omega",
    "Gamma",
    "Delta",
    "Theta",
    "Lambda",
    "Xi",
    "Pi",
    "Sigma",
    "Upsilon",
    "Phi",
    "Psi",
    "Omega",
]
PROPERTIES = {
    "skew": "is skew-symmetric",
    "projector": "is an orthogonal projector",
    "full_column_rank": "has full column rank",
    "full_row_rank": "has full row rank",
    "psd": "is positive semidefinite",
    "pd": "is positive definite",
}
_NAME = re.compile(r"[^\W\d][\w\u0300-\u036f]*")
_LABEL_SIGNS = {"[": "[", "]": "]", "*": r"\cdot ", "<": "<", " ": " "}


class Math(str):
    """A piece of mathematics, as against words."""

    __slots__ = ()


@dataclass(frozen=True)
class Shape:
    rows: Expr
    cols: Expr


def chained(parts: Sequence[Formula]) -> list[tuple[Formula, ...]]:
    """Group the relations that were written as one chain, such as 0 <= x <= 1."""
    runs: list[tuple[Formula, ...]] = []
    for part in parts:
        before = runs[-1][-1] if runs else None
        if (
            isinstance(part, Relation)
            and isinstance(before, Relation)
            and before.right == part.left
        ):
            if {before.sign[0], part.sign[0]} != {"<", ">"} and not isinstance(part.left, Number):
                runs[-1] += (part,)
                continue
        runs.append((part,))
    return runs


@dataclass
class Typesetter:
    """`symbols` has the author's own LaTeX for some names."""

    symbols: Mapping[str, str] = field(default_factory=dict)

    def name(self, name: str) -> str:
        """Ex is E with a subscript x, as are v1 and mu_max. A longer word stays a word."""
        if name in self.symbols:
            return f"{{{self.symbols[name]}}}"
        head, _, tail = name.partition("_")
        if not tail and (word := next((g for g in GREEK if re.fullmatch(g + r"\d*", name)), "")):
            head, tail = word, name[len(word) :]
        elif not tail and re.fullmatch(r"[^a-z\d_][a-z\d]{1,3}|[a-z]([a-z]|\d+[a-z]{0,2})", name):
            head, tail = name[0], name[1:]
        if not head or name.endswith("_"):
            return _word(name)
        return _word(head) + (f"_{{{_word(tail, is_small=True)}}}" if tail else "")

    def expr(self, tree: Expr, level: int = SUM) -> str:
        text, own = self._expr(tree)
        if own >= level:
            return text
        is_tall = any(mark in text for mark in (r"\frac", r"\begin", r"\sum", r"\prod"))
        return rf"\left({text}\right)" if is_tall else f"({text})"

    def _listed(self, trees: Sequence[Expr]) -> str:
        return ", ".join(map(self.expr, trees))

    def _expr(self, tree: Expr) -> tuple[str, int]:
        match tree:
            case Number():
                return show(tree), ATOM if re.fullmatch(r"[\d.]+", show(tree)) else SUM
            case Size(name, indices) | Variable(name, _, _, indices):
                return self._indexed(name, self._listed(indices)) if indices else self.label(
                    name
                ), ATOM
            case Named(label, body) if label.startswith("("):
                return self.expr(body, ATOM), ATOM
            case Named(label, Apply("'", (Fold(_, i, k, Apply(_, (body,))),))) if (
                label[:5] == "join("
            ):
                return self._over(r"\operatorname{join}", i, k, body)
            case Named(label, Fold(_, i, k, Apply(_, (Fold(_, j, m, Apply(_, (body,))),)))) if (
                label.startswith("blocks(")
            ):
                ranges = rf"{self._range(i, k)},\, {self._range(j, m)}"
                return rf"\left[{self.expr(body)}\right]_{{{ranges}}}", ATOM
            case Named(label):
                return self.label(label), ATOM
            case Blocks(rows):
                return matrix([[self.expr(block) for block in row] for row in rows]), ATOM
            case Fold("sum" | "prod" as kind, index, bound, body):
                heading = rf"\{kind}_{{{self.name(index)}=1}}^{{{self.expr(bound)}}}"
                return f"{heading} {self.expr(body, PRODUCT)}", SUM
            case Fold(kind, index, bound, body):
                return self._over(rf"\operatorname{{{kind}}}", index, bound, body)
        return self._application(tree)

    def _indexed(self, name: str, indices: str) -> str:
        base = self.name(name)
        return f"{{{base}}}_{{{indices}}}" if "_" in base else f"{base}_{{{indices}}}"

    def label(self, label: str) -> str:
        """The use of an abbreviation, of which only the text is known: R2(X', Y) or E[i]."""

        def word(match: re.Match[str]) -> str:
            name, indices, power, sign = match.groups()
            if name:
                return (
                    self._indexed(name, self.label(indices)) if indices else self.name(name)
                ) + " "
            return f"^{{{power}}}" if power else _LABEL_SIGNS.get(sign, sign)

        pattern = rf"({_NAME.pattern})(?:\[([^][]*)\])?|\^(-?\w+)|(.)"
        text = re.sub(pattern, word, label).strip()
        return f"{{{text}}}" if "^" in text else text

    def _range(self, index: str, bound: Expr) -> str:
        return rf"{self.name(index)} \le {self.expr(bound)}"

    def _over(self, operator: str, index: str, bound: Expr, body: Expr) -> tuple[str, int]:
        return f"{operator}_{{{self._range(index, bound)}}}{self._argument(body)}", FRACTION

    def _argument(self, tree: Expr) -> str:
        return self.expr(tree, ATOM + 1)

    def _application(self, tree: Apply) -> tuple[str, int]:
        match tree.function, tree.args:
            case "+" | "-", (a, b):
                return f"{self.expr(a)} {tree.function} {self._term(b)}", SUM
            case "neg", (a,):
                return f"-{self._term(a)}", SUM
            case "*", (a, b):
                left, right = self.expr(a, PRODUCT), self.expr(b, FRACTION)
                if isinstance(b, Fold):
                    return f"{left} {self.expr(b)}", SUM
                dot = r"\cdot" if right[0].isdigit() or right.startswith(r"\frac") else ""
                return f"{left} {dot} {right}", PRODUCT
            case "/", (Blocks() as a, b):
                return rf"\frac{{1}}{{{self.expr(b)}}}{self.expr(a)}", PRODUCT
            case "/", (a, b):
                return rf"\frac{{{self.expr(a)}}}{{{self.expr(b)}}}", FRACTION
            case "'", (a,):
                return self.expr(a, ATOM) + "'", RAISED
            case "^", (a, b):
                return f"{self.expr(a, ATOM)}^{{{self.expr(b)}}}", RAISED
            case "inv" | "pinv", (a,):
                return self.expr(a, ATOM) + ("^{-1}" if tree.function == "inv" else "^{+}"), RAISED
            case "sqrt", (a,):
                return rf"\sqrt{{{self.expr(a)}}}", RAISED
            case "abs", (a,):
                return rf"\left|{self.expr(a)}\right|", ATOM
            case "I", (n,):
                return ("1" if n == ONE else "I"), ATOM
            case "zeros", _:
                return "0", ATOM
            case "ones", (n,):
                return rf"\mathbf{{1}}_{{{self.expr(n)}}}", ATOM
            case "unit", (_, i):
                return rf"\mathbf{{e}}_{{{self.expr(i)}}}", ATOM
            case "eig", (a, i):
                return rf"\lambda_{{{self.expr(i)}}}{self._argument(a)}", FRACTION
            case name, (Blocks() as a,):
                return rf"\operatorname{{{name}}}{self.expr(a)}", FRACTION
        return rf"\operatorname{{{tree.function}}}{self._argument(tree.args[0])}", FRACTION

    def _term(self, tree: Expr) -> str:
        return self.expr(tree, SUM if isinstance(tree, Fold) else PRODUCT)

    def terms(self, tree: Expr, sign: str = "") -> Iterator[Math]:
        """An expression after a sign, cut between the terms of a long sum."""
        later: list[Math] = []
        while isinstance(tree, Apply) and tree.function in "+-" and len(show(tree)) > LONGEST_PIECE:
            later.append(Math(f"{{}} {tree.function} {self._term(tree.args[1])}"))
            tree = tree.args[0]
        yield Math(
            f"{{}} {SIGNS[sign]} " * bool(sign) + self.expr(tree) if sign else self.expr(tree)
        )
        yield from reversed(later)

    def pieces(self, tree: Expr | Formula | Shape) -> Iterator[str]:
        match tree:
            case Shape(rows, cols):
                yield Math(rf"{self.expr(rows, PRODUCT)} \times {self.expr(cols, PRODUCT)}")
            case Relation():
                yield from self._chain([tree])
            case Property(name, subject):
                yield from self.terms(subject)
                yield " " + PROPERTIES.get(name, f"is {name}")
            case Connective():
                yield from self._connective(tree)
            case Quantified():
                yield from self._quantified(tree)
            case _:
                yield from self.terms(tree)

    def _chain(self, relations: Sequence[Relation]) -> Iterator[Math]:
        parts = [*self.terms(relations[0].left)]
        parts += (piece for r in relations for piece in self.terms(r.right, r.sign))
        if sum(len(show(r)) for r in relations) <= LONGEST_PIECE:
            parts = [Math(" ".join(part.removeprefix("{}") for part in parts))]
        yield from parts

    def _inner(self, tree: Formula, loose: Sequence[str]) -> Iterator[str]:
        """In brackets, if it is joined by one of the `loose` words."""
        while isinstance(tree, Connective) and tree.word in ("and", "or") and len(tree.args) == 1:
            tree = tree.args[0]
        word = tree.word if isinstance(tree, Connective | Quantified) else ""
        is_chain = isinstance(tree, Connective) and word == "and" and len(chained(tree.args)) <= 1
        pieces = self.pieces(tree)
        yield from ("[", *pieces, "]") if word in loose and not is_chain else pieces

    def _connective(self, tree: Connective) -> Iterator[str]:
        loose = ["forall", "exists", "=>", "<=>"]
        match tree.word, tree.args:
            case word, ():
                yield "true" if word == "and" else "a contradiction"
            case "not", (p,):
                yield from ("not ", *self._inner(p, [*loose, "and", "or"]))
            case "=>" | "<=>", (p, q):
                arrow = r"\Longrightarrow" if tree.word == "=>" else r"\Longleftrightarrow"
                yield from (*self._inner(p, loose), " ", Math(arrow), " ")
                yield from self._inner(q, loose[2:])
            case _, (p,):
                yield from self.pieces(p)
            case word, parts:
                for place, run in enumerate(chained(parts) if word == "and" else zip(parts)):
                    yield f" {word} " * bool(place)
                    if len(run) > 1:
                        yield from self._chain([r for r in run if isinstance(r, Relation)])
                    else:
                        yield from self._inner(run[0], [*loose, "and", "or"])

    def _quantified(self, tree: Quantified) -> Iterator[str]:
        subject = tree.subject
        name = self.expr(subject)
        yield "for all " if tree.word == "forall" else "for some "
        if tree.bound:
            yield Math(rf"{name} \le {self.expr(tree.bound)}")
        elif isinstance(subject, Size):
            yield Math(rf"{name} \in \{{1, 2, \ldots\}}")
        else:
            sizes = [subject.rows, subject.cols][: 2 - (subject.cols == ONE)]
            order = r" \times ".join(self.expr(size, PRODUCT * (len(sizes) - 1)) for size in sizes)
            yield Math(rf"{name} \in \mathbb{{R}}" + f"^{{{order}}}" * (order != "1"))
        yield from (", ", *self.pieces(tree.body))


def matrix(rows: Sequence[Sequence[str]]) -> str:
    body = r" \\ ".join(" & ".join(f"{{{cell}}}" for cell in row) for row in rows)
    return rf"\begin{{bmatrix}} {body} \end{{bmatrix}}"


def number(text: str) -> str:
    """An exact value as the refuter and the results write it."""
    if match := re.fullmatch(r"(-?)(\d+)/(\d+)", text):
        return r"{}\frac{{{}}}{{{}}}".format(*match.groups())
    if re.fullmatch(r"-?[\d.]+", text):
        return text
    plain = re.sub(r"[^\w ().,/+*-]|_", " ", text.replace("π", "pi").replace("…", "..."))
    return rf"\text{{{plain}}}"


def _word(word: str, *, is_small: bool = False) -> str:
    if word in GREEK:
        return f"\\{word} "
    text = "".join(map(_letter, word))
    is_plain = len(word) == 1 or word.isdigit() or (is_small and len(word) <= 3)
    return text if is_plain or not word.isascii() else rf"\mathrm{{{text}}}"


def _letter(letter: str) -> str:
    if letter.isascii():
        return letter if letter.isalnum() else r"\_"
    return greek(letter) or rf"\text{{{letter}}}"


def greek(letter: str) -> str | None:
    """The command for a Greek letter."""
    words = unicodedata.name(letter, "?").replace("LAMDA", "LAMBDA").split()
    name = words[-1].lower() if "SMALL" in words else words[-1].capitalize()
    return f"\\{name} " if words[0] == "GREEK" and name in GREEK else None
