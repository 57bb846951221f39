"""Linear arithmetic on the normal forms of scalars, with products of the known bounds."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement, islice

from exactproj.kernel import axioms
from exactproj.kernel.formulas import FALSE, Formula, negation, psd, zero
from exactproj.kernel.terms import ONE, Poly, Rational, identity, is_size, lone
from exactproj.search.algebra.alphabet import Terms, rational
from exactproj.search.context import Context
from exactproj.search.facts import (
    Fact,
    assumed,
    atoms_in,
    given,
    infer,
    psd_as,
    reversed_equation,
    subject,
)
from exactproj.search.order import signs
from exactproj.search.order.simplex import in_cone
from exactproj.search.order.square import Square, each_zero

STRICT = "strict"
MOST_PRODUCTS = 700


@dataclass(frozen=True)
class Bound:
    """A scalar that is >= 0, with the proof that it is > 0 if there is one."""

    fact: Fact
    strict: Fact | None = None
    square: Square | None = None

    def __mul__(self, other: Bound) -> Bound:
        strict = self.strict and other.strict and signs.strict_product(self.strict, other.strict)
        return Bound(signs.multiple(self.fact, other.fact), strict)


def bounds_from(fact: Fact) -> list[Bound]:
    """What one literal says of the signs of scalars."""
    formula, value = fact.formula, fact.matrix
    if formula.kind == "psd":
        square = Square(identity(value.rows), fact, traced=True)
        return [Bound(fact) if value.is_scalar else Bound(square.fact, None, square)]
    if formula.kind == "zero":
        both = fact, reversed_equation(fact)
        return [Bound(signs.psd_of_zero(f)) for f in both if value.is_scalar]
    if formula.args[0].kind == "zero":
        square = Square(value, traced=True)
        return [Bound(square.fact, _positive_square(square, fact))] if len(value.terms) < 12 else []
    if not value.is_scalar:
        return []
    found = [Bound(signs.weakened(fact), fact)]
    if axioms.is_integer(value):
        found.append(Bound(infer(psd(-value - ONE), axioms.whole_number(-value), fact)))
    return found


def _positive_square(square: Square, denial: Fact) -> Fact:
    def build() -> Fact:
        vanishing = zero(square.value)
        clash = infer(FALSE, square.vanishing(assumed(vanishing)), denial)
        return signs.strengthened(square.fact, signs.by_contradiction(negation(vanishing), clash))

    return Fact(negation(psd(-square.value)), lambda: build().theorem())


def known_bounds(ctx: Context, *about: Poly) -> list[Bound]:
    notes = ctx.done
    if "one" not in notes:
        notes["one"] = [
            Bound(given(axioms.sign_of_number(ONE)), given(axioms.sign_of_number(-ONE)))
        ]
    keys: list[object] = ["one"]
    for atom in dict.fromkeys([*ctx.atoms_of("var", "sum"), *atoms_in(about)]):
        if atom.rows is ONE and is_size(lone(atom)):
            keys.append(("bounds", atom))
            if keys[-1] not in notes:
                notes[keys[-1]] = [Bound(given(axioms.size_positive(lone(atom))))]
    for fact in ctx.psds + ctx.denials:
        keys.append(("bounds", fact.formula))
        if keys[-1] not in notes:
            notes[keys[-1]] = bounds_from(fact)
    return [bound for key in keys for bound in notes[key]]  # type: ignore[attr-defined]


def record_square(ctx: Context, square: Square, fact: Fact) -> None:
    """Add that a scalar is >= 0, remembering the square that vanishes with it."""
    ctx.add(fact, age=1)
    if fact.matrix == square.value:
        ctx.done["bounds", fact.formula] = [Bound(fact, None, square)]


class Cone:
    """The bounds in normal form, and their products up to a degree, built only when used."""

    def __init__(self, ctx: Context, bounds: list[Bound], degree: int) -> None:
        self.ctx, self.ideal = ctx, ctx.ideal()
        distinct: dict[object, tuple[Bound, Terms]] = {}
        for bound in bounds:
            terms = self.ideal.terms(bound.fact.matrix)
            if terms or bound.strict or bound.square:
                key = frozenset(terms.items()), bool(bound.strict), bound.square and bound.square.w
                distinct.setdefault(key, (bound, terms))
        self.factors = [(bound,) for bound, _ in distinct.values()]
        self.vectors = [terms for _, terms in distinct.values()]
        if degree > 1:
            self._multiply(degree)

    def _multiply(self, degree: int) -> None:
        alphabet, reduce = self.ideal.alphabet, self.ideal.engine.reduce
        for char in dict.fromkeys(c for terms in self.vectors for s, _ in terms for c in s):
            self.factors.append((Bound(Square(alphabet.kernel_letter(char)).fact),))
            self.vectors.append(reduce({(char * 2, ""): 1})[0])
        base = [
            k
            for k, terms in enumerate(self.vectors)
            if 0 < len(terms) < 10 and any(s for s, _ in terms)
        ]
        choices = (c for d in range(2, degree + 1) for c in combinations_with_replacement(base, d))
        for first, *rest in islice(choices, MOST_PRODUCTS * (degree - 1)):
            terms = self.vectors[first]
            for k in rest:
                terms = alphabet.times(terms, self.vectors[k])
            self.factors.append(tuple(self.factors[k][0] for k in (first, *rest)))
            self.vectors.append(reduce(terms)[0])

    def _bound(self, k: int) -> Bound:
        bound, *rest = self.factors[k]
        for factor in rest:
            bound *= factor
        return bound

    def _solve(self, target: Terms, marked: list[bool]) -> list[tuple[Rational, Bound]] | None:
        """A combination that is the target; the weights of the marked bounds, if any, sum to 1."""
        vectors = [
            {**v, STRICT: 1} if mark else v for v, mark in zip(self.vectors, marked, strict=True)
        ]
        weights = in_cone({**target, STRICT: 1} if any(marked) else target, vectors)
        return (
            None if weights is None else [(rational(c), self._bound(k)) for k, c in weights.items()]
        )

    def contains(self, value: Poly) -> Fact | None:
        parts = self._solve(self.ideal.terms(value), [False] * len(self.vectors))
        if parts is None:
            return None
        whole = signs.weighted_sum([(c, bound.fact) for c, bound in parts], ONE)
        gap = self.ideal.vanishes(whole.matrix - value)
        return gap and psd_as(whole, value, gap)

    def tight(self, marked: list[bool]) -> list[tuple[Bound, Fact]]:
        """Bounds that must be zero, a marked one among them."""
        found = self._solve({}, marked) if any(marked) else None
        if not found:
            return []
        parts = [(c, bound.fact) for c, bound in found]
        equation = self.ideal.vanishes(signs.weighted_sum(parts, ONE).matrix)
        zeros = each_zero(parts, equation) if equation else []
        return [(bound, fact) for (_, bound), fact in zip(found, zeros, strict=False)]

    def contradiction(self) -> Fact | None:
        for bound, vanishing in self.tight([all(b.strict for b in f) for f in self.factors]):
            if bound.strict:
                return infer(FALSE, vanishing, signs.nonzero(bound.strict))
        return None


def show_scalar(ctx: Context, goal: Formula, degree: int) -> Fact | None:
    """A scalar literal or `false`, from the bounds and their products."""
    if goal is FALSE:
        return Cone(ctx, known_bounds(ctx), degree).contradiction()
    value = subject(goal)
    if goal.kind == "zero":
        above = show_scalar(ctx, psd(value), degree)
        below = above and show_scalar(ctx, psd(-value), degree)
        return above and below and signs.squeezed(above, below)
    bounds = known_bounds(ctx, value)
    if goal.kind == "psd" and degree == 1:
        if fact := Cone(ctx, bounds, degree).contains(value):
            return fact
        if not axioms.is_integer(value):
            return None
    clash = Cone(ctx, bounds_from(assumed(negation(goal))) + bounds, degree).contradiction()
    return clash and signs.by_contradiction(goal, clash)


def forced_zeros(ctx: Context, degree: int) -> Iterator[Fact]:
    """The equations that the inequalities force."""
    cone = Cone(ctx, known_bounds(ctx), degree)
    marked = [bool(v) or len(f) == 1 for v, f in zip(cone.vectors, cone.factors, strict=True)]
    while found := cone.tight(marked):
        for bound, fact in found:
            yield fact
            if bound.square:
                yield bound.square.vanishing(fact)
        spent = {frozenset(cone.ideal.terms(b.fact.matrix).items()) for b, _ in found}
        fewer = [
            m and frozenset(v.items()) not in spent
            for m, v in zip(marked, cone.vectors, strict=True)
        ]
        if fewer == marked:
            return
        marked = fewer
