"""The kernel's terms and formulas as text."""

from exactproj.kernel.binders import EXTEND
from exactproj.kernel.formulas import Formula
from exactproj.kernel.terms import Node, Poly, Symbol, lone
from exactproj.search.algebra.splitting import Splitter


def formula_text(formula: Formula) -> str:
    kind, args = formula.kind, formula.args
    if kind in ("zero", "psd"):
        return _relation(args[0], "=" if kind == "zero" else ">=")
    if kind == "not" and args[0].kind == "zero":
        return _relation(args[0].args[0], "!=")
    if kind == "not" and args[0].kind == "psd" and args[0].args[0].is_scalar:
        return _relation(args[0].args[0], "<")
    if kind == "not":
        return f"not ({formula_text(args[0])})"
    if kind == "forall":
        return f"forall {_name(args[0])}, {formula_text(args[1])}"
    parts = (
        f"({formula_text(p)})" if p.kind in ("and", "or", "implies", "forall") else formula_text(p)
        for p in args
    )
    return {"and": " and ", "or": " or ", "implies": " => "}[kind].join(parts) or str(
        kind == "and"
    ).lower()


def _relation(matrix: Poly, sign: str) -> str:
    left = Poly({m: c for m, c in matrix.terms.items() if c > 0}, *matrix.shape)
    return f"{poly_text(left)} {sign} {poly_text(left - matrix)}"


def poly_text(matrix: Poly) -> str:
    ends = (
        letter
        for _, word in matrix.terms
        if word
        for letter in (word[0], lone(word[-1]).T.atoms()[0])
    )
    if any(letter.kind == "columns" for letter in ends):
        cutter = Splitter()
        cutter.notice([matrix])
        rows, cols = map(cutter.selectors, matrix.shape)
        if len(rows) + len(cols) > 2:
            grid = (", ".join(_sum_text(r.T * matrix * c) for c in cols) for r in rows)
            return f"[{'; '.join(grid)}]"
    return _sum_text(matrix)


def _sum_text(matrix: Poly) -> str:
    text = ""
    for (scalars, word), c in matrix.terms.items():
        factors = [str(abs(c))] * (abs(c) != 1) + [_atom(atom) for atom in scalars + word]
        factors += ["I"] * (not word and not matrix.is_scalar)
        text += (" - " if c < 0 else " + ") + (" ".join(factors) or "1")
    return ("-" * text.startswith(" -") + text[3:]) or "0"


def _name(symbol: Symbol) -> str:
    return symbol.name.replace("#", "i" if symbol.is_size else "x").replace("·", "_")


def _atom(atom: Node) -> str:
    kind, args = atom.kind, atom.args
    if kind == "var":
        indices = ", ".join(map(poly_text, args[3:]))
        return _name(args[0]) + (f"[{indices}]" if indices else "")
    if kind == "T":
        return _atom(args[0]) + "'"
    if kind == "tr":
        return f"tr({' '.join(map(_atom, args))})"
    if kind == "columns":
        order, offset, width = args
        above, below = (
            f"zeros({poly_text(n)}, {poly_text(width)})" * bool(n.terms)
            for n in (offset, order - offset - width)
        )
        return f"[{'; '.join(filter(None, (above, f'I({poly_text(width)})', below)))}]"
    if kind in EXTEND:
        return f"{kind}({_name(args[0])} <= {poly_text(args[1])}: {poly_text(args[2])})"
    return f"{kind}({', '.join(map(poly_text, args))})"
