"""Change a world until it meets given literals, chiefly by solving those that are linear."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from flint import arb_mat, fmpq, fmpq_mat, fmpq_poly

from exactproj.kernel.syntax import Apply, Expr, Number, Property, Quantified, Relation, Variable
from exactproj.refuter.irrationals import as_matrix
from exactproj.refuter.linear import Flat, Placed, Shapes, degree, solve, variables
from exactproj.refuter.literals import Goal, comparison, equation, minus
from exactproj.refuter.logic import met
from exactproj.refuter.matrices import Unknown, is_zero, join, rational, shape
from exactproj.refuter.sampling import SIGNS, SMALL, Sampler
from exactproj.refuter.trees import bare
from exactproj.refuter.world import Key, World

_ALIASES = {"positive": "pd", "nonnegative": "psd", ">": "pd", ">=": "psd", "!=": "nonzero"}
_CURVED = {"orthogonal", "projector", "idempotent", "isometry", "coisometry"}
_FULL_RANK = {"invertible", "full_column_rank", "full_row_rank"}
_LINE_DEGREE = 4
_TARGET = "the target"  # No variable of a claim can have this name.


def trait(literal: Goal) -> tuple[Variable, str] | None:
    """A property of one variable that the literal asks for, and that can be built in."""
    formula, wanted, _ = literal
    if not wanted:
        return None
    if isinstance(formula, Property):
        subject = bare(formula.subject)
        if isinstance(subject, Variable):
            return subject, _ALIASES.get(formula.name, formula.name)
    if isinstance(formula, Relation):
        left, right = bare(formula.left), bare(formula.right)
        mirrored = (
            formula.sign.replace("<", ">")
            if "<" in formula.sign
            else formula.sign.replace(">", "<")
        )
        return _written_trait(formula.sign, left, right) or _written_trait(mirrored, right, left)
    return None


def _written_trait(sign: str, left: Expr, right: Expr) -> tuple[Variable, str] | None:
    constant = right.function if isinstance(right, Apply) else getattr(right, "value", None)
    match sign, left:
        case ">" | ">=" | "!=", Variable() as a if constant in ("zeros", 0):
            return a, _ALIASES[sign]
        case "=", Apply("'", (Variable() as a,)) if right in (a, Apply("neg", (a,))):
            return a, "symmetric" if right == a else "skew"
        case "=", Apply("*" | "^", (Variable() as a, b)) if right == a:
            return (a, "idempotent") if b == a or getattr(b, "value", None) == 2 else None
        case "=", Apply("*", (Apply("'", (Variable() as a,)), b)) if a == b and constant in (
            "I",
            1,
        ):
            return a, "isometry"
        case "=", Apply("*", (b, Apply("'", (Variable() as a,)))) if a == b and constant in (
            "I",
            1,
        ):
            return a, "coisometry"
    return None


class Mender:
    def __init__(self, world: World, sampler: Sampler, literals: Sequence[Goal]) -> None:
        self.world, self.sampler, self.literals = world, sampler, literals
        self.random = sampler.random
        for literal in literals:
            if found := trait(literal):
                sampler.traits.setdefault(world.key(found[0], literal.scope), set()).add(found[1])

    @cached_property
    def _equations(self) -> list[Placed]:
        found = ((equation(literal), literal.scope) for literal in self.literals)
        return [(expr, scope) for expr, scope in found if expr is not None]

    def mend(self, patience: int) -> bool:
        """Whether all the literals are met in the end. `patience` counts fruitless changes."""
        best = -1
        while True:
            broken = [goal for goal in self.literals if not met(self.world, goal)]
            if not broken:
                return True
            if (score := len(self.literals) - len(broken)) > best:
                best = score
            elif (patience := patience - 1) <= 0:
                return False
            try:
                if not self._improve(broken[0] if score == best else self.random.choice(broken)):
                    return False
            except Unknown:
                patience -= 1

    def lower_rank(self, expr: Expr) -> None:
        """Make an expression singular, if it is linear in some variable."""
        rows, cols = shape(self.world.matrix(expr, ()))
        self._aim((expr, ()), self._singular(rows, cols))

    def _improve(self, goal: Goal) -> bool:
        formula, _, scope = goal
        if isinstance(formula, Quantified):
            names = self.world.names(formula)
            values = self.world.values.items()
            return self._redraw({k: shape(as_matrix(x)) for k, x in values if k[0] in names})
        if met(self.world, goal) is False and (self._define(goal) or self._solve(goal)):
            return True
        return self._redraw(variables(self.world, formula, scope))

    def _redraw(self, shapes: Shapes) -> bool:
        if shapes:
            key = self.random.choice(list(shapes))
            self.world.assign({key: self.sampler.value(key, *shapes[key])})
        return bool(shapes)

    def _define(self, goal: Goal) -> bool:
        """Meet `X = expression` by assignment."""
        formula, wanted, scope = goal
        if not isinstance(formula, Relation) or formula.sign != ("=" if wanted else "!="):
            return False
        for side, other in (formula.left, formula.right), (formula.right, formula.left):
            if isinstance(side := bare(side), Variable) and self.random.random() < 0.8:
                key, value = self.world.key(side, scope), self.world.value(other, scope)
                if not isinstance(value, arb_mat) and not degree(self.world, other, scope, [key]):
                    self.world.assign({key: value})
                    return True
        return False

    def _solve(self, goal: Goal) -> bool:
        formula, wanted, scope = goal
        sign, expr = comparison(formula, wanted) or ("", None)
        if expr is None and isinstance(formula, Property):
            sign, expr = ("" if wanted else "not ") + formula.name, formula.subject
        if expr is None:
            return False
        rows, cols = shape(self.world.matrix(expr, scope))
        if sign == "=":
            return self._aim((expr, scope), None) or self._walk((expr, scope))
        if sign in (">", ">=", "projector", "orthogonal"):
            traits = {_ALIASES.get(sign, sign)}
            return self._aim((expr, scope), self.sampler.matrix(traits, rows, cols))
        if sign in ("not >", "not >=") and rows == 1:
            traits = {"psd" if sign == "not >" else "pd"}
            return self._aim((expr, scope), -self.sampler.matrix(traits, 1, 1))
        if sign == "not >" or sign.removeprefix("not ") in _FULL_RANK - {sign}:
            singular = self._singular(rows, cols)
            if self._aim(
                (expr, scope), singular * singular.transpose() if sign == "not >" else singular
            ):
                return True
            return rows == cols and self._walk((Apply("det", (expr,)), scope))
        return False

    def _singular(self, rows: int, cols: int) -> fmpq_mat:
        inner = self.random.randrange(min(rows, cols))
        if not inner:
            return fmpq_mat(rows, cols)
        return self.sampler.matrix(set(), rows, inner) * self.sampler.matrix(set(), inner, cols)

    def _aim(self, placed: Placed, target: fmpq_mat | None) -> bool:
        """Give an expression the value `target`, or zero, by a linear solve that keeps the
        equations that hold already."""
        world, (expr, scope) = self.world, placed
        holding = [other for other in self._equations if self._vanishes(other)]
        shapes = self._unknowns(placed, holding)
        if not shapes:
            return False
        if target is not None:
            world.assign({(_TARGET, ()): target})
            rows, cols = (Number(Fraction(n)) for n in shape(target))
            expr = minus(expr, Variable(_TARGET, rows, cols))
        others = holding if self.random.random() < 0.3 else self._equations
        system = [(expr, scope), *(e for e in others if degree(world, *e, shapes) == 1)]
        before = {key: world.values[key] for key in shapes}
        flat = None
        try:
            flat = Flat.whole(world, shapes).where_zero(system)
        finally:
            world.values.pop((_TARGET, ()), None)
            world.assign(before)
        if flat is not None:
            flat.visit(self._point(flat))
        return flat is not None

    def _vanishes(self, placed: Placed) -> bool:
        try:
            return is_zero(self.world.matrix(*placed))
        except Unknown:
            return False

    def _unknowns(self, placed: Placed, holding: list[Placed]) -> Shapes:
        """Variables in which an expression is linear; first those that upset nothing else."""
        world, present = self.world, variables(self.world, *placed)

        def upset(keys: Sequence[Key]) -> int:
            curved = sum(bool(self.sampler.traits.get(key, set()) & _CURVED) for key in keys)
            return curved + sum(degree(world, *other, keys) > 1 for other in holding)

        linear = [key for key in present if degree(world, *placed, [key]) == 1]
        self.random.shuffle(linear)
        if self.random.random() < 0.8:
            linear.sort(key=lambda key: upset([key]))
        chosen = linear[:1]
        if self.random.random() < 0.6:
            for key in linear[1:]:
                wider = [*chosen, key]
                if degree(world, *placed, wider) == 1 and upset(wider) <= upset(chosen):
                    chosen = wider
        return {key: present[key] for key in chosen}

    def _point(self, flat: Flat) -> fmpq_mat:
        """The solution that is nearest to the present values, or to zero, or a random one."""
        luck, count = self.random.random(), len(flat.directions)
        if not count or luck < 0.45:
            palette = self.random.choice((SIGNS, SMALL))
            return flat.point(self.random.choices(palette, k=count))
        present = [self.world.values[key] for key in flat.shapes]
        aim = flat.origin * 0
        if (luck < 0.85 or not flat.origin) and all(isinstance(x, fmpq_mat) for x in present):
            aim = fmpq_mat([[x] for value in present for x in rational(value).entries()])
        across = rational(join(flat.directions)).transpose()
        return flat.point(
            (across * across.transpose()).solve(across * (aim - flat.origin)).entries()
        )

    def _walk(self, placed: Placed) -> bool:
        """Change one entry, and its mirror image, to a rational root of the expression, which is
        fitted along that line by a ratio of polynomials."""
        present = variables(self.world, *placed)
        if not present:
            return False
        key = self.random.choice(list(present))
        traits, start = self.sampler.traits.get(key, set()), rational(self.world.values[key])
        step = fmpq_mat(*present[key])
        i, j = (self.random.randrange(size) for size in present[key])
        step[i, j] = 1
        if traits & {"symmetric", "psd", "pd", "skew"}:
            step[j, i] = -1 if "skew" in traits else 1
        samples = []
        for s in range(-_LINE_DEGREE - 2, _LINE_DEGREE + 2):
            self.world.assign({key: start + step * s})
            try:
                entries = rational(self.world.value(*placed)).entries()
            except Unknown:
                continue
            samples.append((s, sum((x * (k * k + 1) for k, x in enumerate(entries)), fmpq(0))))
        for root in _rational_roots(samples):
            self.world.assign({key: start + step * root})
            if self._vanishes(placed):
                return True
        self.world.assign({key: start})
        return False


def _rational_roots(samples: Sequence[tuple[int, fmpq]]) -> list[fmpq]:
    """The zeros seen, and those of P, if P(s) = y Q(s) at every sample (s, y)."""
    powers = range(_LINE_DEGREE + 1)
    rows = [
        [*(fmpq(s**k) for k in powers), *(-y * s**k for k in powers), fmpq(0)] for s, y in samples
    ]
    fits = solve(fmpq_mat(rows)) if rows else None
    numerator = fmpq_poly(fits[1][0].entries()[: len(powers)] if fits and fits[1] else [])
    seen = [fmpq(s) for s, y in samples if not y]
    return sorted(seen, key=abs) + [root for root, _ in (numerator.roots() if numerator else [])]
