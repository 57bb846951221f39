"""Ways to write a matrix as a product: by common letters, or as its author wrote it."""

from collections.abc import Iterator
from fractions import Fraction
from typing import TypeVar

from exactproj.kernel import meaning, syntax
from exactproj.kernel.conditions import children
from exactproj.kernel.terms import ONE, Node, Poly, Word, identity, lone, product, trace
from exactproj.search.context import Shared

T = TypeVar("T")


def spelled(word: Word, order: Poly) -> Poly:
    return product([lone(letter) for letter in word]) if word else identity(order)


def remember_writing(shared: Shared, tree: syntax.Expr | syntax.Formula) -> None:
    """Normal forms forget how terms were grouped, and the grouping is the best hint there is."""
    if isinstance(tree, syntax.Variable) or (
        isinstance(tree, syntax.Named) and tree in shared.named
    ):
        return
    if isinstance(tree, syntax.Named):
        shared.named.add(tree)
    for part in children(tree):
        remember_writing(shared, part)
    if isinstance(tree, syntax.Apply) and tree.function in ("*", "+", "-", "tr", "^"):
        whole, (first, *rest) = meaning.term(tree), map(meaning.term, tree.args)
        if tree.function == "tr":
            shared.traced[trace(first)] = first
        elif tree.function in "+-":
            _note(shared.addends, whole, first)
        elif tree.function == "*":
            _note_product(shared, first, rest[0])
        elif rest[0].constant() == 2:
            _note_product(shared, first, first)


def _note_product(shared: Shared, left: Poly, right: Poly) -> None:
    whole = left * right
    _note(shared.factors, whole, (left, right))
    for a, b in list(shared.factors.get(left, ()))[:6]:
        if b.cols == right.rows and a.cols == b.rows:
            _note(shared.factors, whole, (a, b * right))
            _note(shared.factors, b * right, (b, right))
            if a.shape == right.T.shape and common_scalar(a)[1] == common_scalar(right.T)[1]:
                shared.squares[b, right] = None
    if left.shape == right.T.shape and common_scalar(left)[1] == common_scalar(right.T)[1]:
        shared.squares[identity(right.rows), right] = None


def _note(table: dict[Poly, list[T]], key: Poly, value: T) -> None:
    if value not in table.setdefault(key, []):
        table[key].append(value)


def prefixes(matrix: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Each way to take letters off the left of every term."""
    words = [word for _, word in matrix.terms]
    for length in range(1, min(map(len, words), default=0) + 1):
        start = words[0][:length]
        if any(word[length - 1] is not start[-1] for word in words):
            return
        rest = {(s, word[length:]): c for (s, word), c in matrix.terms.items()}
        yield spelled(start, matrix.rows), Poly(rest, start[-1].cols, matrix.cols)


def common_scalar(matrix: Poly) -> tuple[Poly, Poly]:
    """The scalar atoms that every term has, with the coefficient if all share it; and the rest."""
    shared: list[Node] = []
    rests = [(list(s), word, c) for (s, word), c in matrix.terms.items()]
    for atom in tuple(rests[0][0]) if rests else ():
        if all(atom in s for s, _, _ in rests):
            shared.append(atom)
            for s, _, _ in rests:
                s.remove(atom)
    values = {c for _, _, c in rests}
    factor = values.pop() if len(values) == 1 else 1
    rest = Poly({(tuple(s), word): c for s, word, c in rests}, *matrix.shape)
    return spelled(tuple(shared), ONE).scaled(factor), rest.scaled(1 / Fraction(factor))


def factorings(shared: Shared, matrix: Poly) -> list[tuple[Poly, Poly]]:
    found = [*shared.factors.get(matrix, ()), *prefixes(matrix)]
    found += [(rest.T, end.T) for end, rest in prefixes(matrix.T)]
    if not matrix.is_scalar:
        found.append(common_scalar(matrix))
    return [pair for pair in dict.fromkeys(found) if not any(map(_is_unit, pair))]


def _is_unit(matrix: Poly) -> bool:
    """The identity, or a mere selector of blocks."""
    return list(matrix.terms.values()) == [1] and all(map(is_selector, matrix.atoms()))


def is_selector(letter: Node) -> bool:
    return (letter.args[0] if letter.kind == "T" else letter).kind == "columns"
