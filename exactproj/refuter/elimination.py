"""Can these literals be met by some values of these variables? Exact linear algebra decides
many cases: linear equations, quadratic inequalities, and polynomials in one unknown."""

from collections.abc import Iterator, Sequence
from functools import reduce

from flint import fmpq, fmpq_mat, fmpq_poly

from exactproj.kernel.syntax import Property
from exactproj.refuter.irrationals import real_roots
from exactproj.refuter.linear import Flat, Placed, Shapes, degree
from exactproj.refuter.literals import Goal, comparison, equation
from exactproj.refuter.matrices import identity, is_positive, join, rational, stack
from exactproj.refuter.world import World

_MOST_QUADRATIC_UNKNOWNS = 16
_HIGHEST_DEGREE = 12
_NEED_FULL_RANK = {"invertible", "orthogonal", "pd", "full_column_rank", "full_row_rank"}


def candidates(world: World, shapes: Shapes, literals: Sequence[Goal]) -> tuple[list[Flat], bool]:
    """Places to look for a solution, and whether each solution is the origin of one of them."""
    equations = [(expr, goal.scope) for goal in literals if (expr := equation(goal)) is not None]
    affine = [placed for placed in equations if degree(world, *placed, shapes) <= 1]
    flat = Flat.whole(world, shapes).where_zero(affine)
    hints: list[fmpq_mat] = []
    while flat is not None and flat.directions:
        narrower = _narrow(flat, literals, hints)
        if narrower is not None and len(narrower.directions) == len(flat.directions):
            break
        flat = narrower
    if flat is None:
        return [], True
    if not flat.directions:
        return [flat], True
    roots, complete = _roots(flat, equations) if len(flat.directions) == 1 else ([], False)
    points = [Flat(world, shapes, point, ()) for point in roots + ([] if complete else hints)]
    return (points, True) if complete else ([*points, flat], False)


def _narrow(flat: Flat, literals: Sequence[Goal], hints: list[fmpq_mat]) -> Flat | None:
    """A part of `flat` that holds all the solutions. Promising points are added to `hints`."""
    if any(_never_full_rank(flat, goal) for goal in literals):
        return None
    if len(flat.directions) > _MOST_QUADRATIC_UNKNOWNS:
        return flat
    zero: list[fmpq_mat] = []
    at_most_zero: list[tuple[fmpq_mat, bool]] = []
    for goal in literals:
        compared = comparison(goal.formula, goal.wanted)
        if compared is None:
            continue
        sign, placed = compared[0], (compared[1], goal.scope)
        bound = degree(flat.world, *placed, flat.shapes)
        if bound > 2 or (bound < 2 and sign == "="):
            continue
        if bound < 2 and sign == "!=":
            if not any(any(flat.evaluate([placed], corner)) for corner in flat.corners()):
                return None
            continue
        forms = flat.quadratic_forms(placed)
        if sign == "!=":
            if not any(forms):
                return None
        elif sign == "=":
            zero += forms
            at_most_zero += [(side, False) for form in forms for side in (form, -form)]
        elif len(forms) == 1:
            form = forms[0] if sign.startswith("not") else -forms[0]
            at_most_zero.append((form, sign in (">", "not >=")))
    last = len(flat.directions)
    norms = [form / form[last, last] for form in zero if form[last, last]][:1]
    for form, strictly in at_most_zero:
        # Given x'x = 1, the inequality x'A x <= c is the homogeneous x'A x <= c x'x.
        for h in (form, *(form - norm * form[last, last] for norm in norms)):
            if not is_positive(h, strictly=False):
                hints.append(flat.point(_below_zero(h)))
            elif strictly:
                return None
            elif h:
                return flat.where(h)  # A semidefinite form vanishes only on its null space.
    return flat


def _never_full_rank(flat: Flat, goal: Goal) -> bool:
    """Whether a matrix that must have full rank has one null vector all over `flat`."""
    formula, wanted, scope = goal
    if not (wanted and isinstance(formula, Property) and formula.name in _NEED_FULL_RANK):
        return False
    if degree(flat.world, formula.subject, scope, flat.shapes) > 1:
        return False
    spanning = []
    for corner in flat.corners():
        flat.visit(corner)
        spanning.append(rational(flat.world.value(formula.subject, scope)))
    needed = spanning[0].nrows() if formula.name == "full_row_rank" else spanning[0].ncols()
    return any(rational(put(spanning)).rank() < needed for put in (stack, join))


def _below_zero(h: fmpq_mat) -> list[fmpq]:
    """Coordinates z at which [z; 1]'H [z; 1] is likely negative, by Gram-Schmidt in H."""

    def inner(u: fmpq_mat, v: fmpq_mat) -> fmpq:
        return (u * h * v.transpose())[0, 0]

    def directions() -> Iterator[fmpq_mat]:
        rest = [fmpq_mat([row]) for row in identity(h.nrows()).tolist()]
        while rest:
            u, *rest = rest
            yield u
            if length := inner(u, u):
                rest = [v - u * (inner(u, v) / length) for v in rest]
            else:
                yield from (
                    v - u * ((inner(v, v) + 1) / (2 * c)) for v in rest if (c := inner(u, v))
                )

    *z, weight = next(u for u in directions() if inner(u, u) < 0).entries()
    far = 1 + sum((abs(x) for x in h.entries()), fmpq(0)) if h[len(z), len(z)] else fmpq(1)
    return [x / weight if weight else x * far for x in z]


def _roots(line: Flat, equations: Sequence[Placed]) -> tuple[list[fmpq_mat], bool]:
    """The rational points of a line at which polynomial equations hold, and whether that is all
    of their real solutions."""
    common = fmpq_poly(0)
    for placed in equations:
        if (bound := degree(line.world, *placed, line.shapes)) <= _HIGHEST_DEGREE:
            places = range(int(bound) + 1)
            samples = fmpq_mat([line.evaluate([placed], line.point([s])) for s in places])
            coefficients = fmpq_mat([[s**k for k in places] for s in places]).solve(samples)
            common = reduce(
                fmpq_poly.gcd, map(fmpq_poly, coefficients.transpose().tolist()), common
            )
    if not common:
        return [], False
    roots = [line.point([root]) for root, _ in common.roots()]
    return roots, len(roots) == len(real_roots(common))
