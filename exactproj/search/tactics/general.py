"""Use general facts: universals, cited lemmas and the library; and draw conclusions from clauses."""

from itertools import islice

from flint import fmpq

from exactproj.kernel.binders import Value
from exactproj.kernel.formulas import FALSE, Formula, negation
from exactproj.kernel.terms import ONE, Node, Poly, Rejected, Symbol, identity, is_size, lone
from exactproj.search.context import Clause, Context, consequences
from exactproj.search.facts import Fact, atoms_in, infer, specialised
from exactproj.search.lemmas.instances import Instances, index_terms
from exactproj.search.lemmas.schema import TOPICS, Schema, quantifiers

MOST_CITED = 10


def instantiate_universals(ctx: Context, goal: Formula, level: int) -> None:
    """An index takes each value in sight, and a matrix whatever matches."""
    for fact in ctx.universals:  # grows, as nested quantifiers come to the top
        if _is_over_index(fact.formula):
            for index in _indices_for(ctx, fact.formula, level):
                if ctx.first_time("instance", fact.formula, index):
                    try:
                        ctx.add(specialised(fact, Value(index)), age=1)
                    except Rejected:
                        continue
            propagate(ctx, goal, 0)
        elif not ctx.asides:
            _add_instances(ctx, goal, Schema.of_universal("hypothesis", fact), {}, level)
            for value in _variables_for(ctx, fact.formula)[: 2 * level]:
                if ctx.first_time("instance", fact.formula, value):
                    ctx.add(specialised(fact, Value(value)), age=1)


def _is_over_index(universal: Formula) -> bool:
    """Whether the leading quantifiers are all over plain sizes."""
    return all(symbol.is_size and not symbol.arity for symbol in quantifiers(universal))


def _variables_for(ctx: Context, universal: Formula) -> list[Poly]:
    """The variables that have the shape of a quantified matrix."""
    symbol = universal.args[0]
    if symbol.is_size or symbol.arity:
        return []
    own = (a for a in atoms_in([universal], bound=True) if a.kind == "var" and a.args[0] == symbol)
    shapes = {lone(atom).shape for atom in own}
    found = (
        lone(a) for a in reversed(ctx.atoms_of("var")) if not ctx.atoms[a] and not a.args[0].is_size
    )
    return [value for value in found if {value.shape} == shapes]


def _indices_for(ctx: Context, universal: Formula, level: int) -> list[Poly]:
    terms = index_terms(ctx, int(level > 2))
    members = (a for a in atoms_in([universal], bound=True) if a.kind in ("var", "eig"))
    own = (index for a in members for index in a.args[3 if a.kind == "var" else 1 :])
    if any(universal.args[0] in index.free and len(index.terms) > 1 for index in own):
        terms += [term - ONE for term in terms if is_size(term - ONE)]
    return terms + [ONE] * (level > 1)


def _add_instances(
    ctx: Context, goal: Formula | None, schema: Schema, values: dict[Symbol, Value], level: int
) -> int:
    found = list(
        islice(
            Instances(ctx, goal, int(level > 2)).of(schema, values, cited=True), MOST_CITED * level
        )
    )
    for fact in found:
        ctx.add(fact, age=int(len(found) > 1), guess=len(found) > 3)
    return len(found)


def use_citations(ctx: Context, goal: Formula | None, level: int) -> None:
    for schema, values in ctx.cited if not ctx.asides else ():
        if _add_instances(ctx, goal, schema, values, level):
            ctx.shared.matched.add(schema.name)


def use_library(ctx: Context, goal: Formula, level: int) -> None:
    """First the lemmas that open up one term, then those that only link the terms in sight."""
    topics = TOPICS.intersection(atom.kind for atom in ctx.atoms)
    schemas = [s for s in ctx.shared.lemmas().values() if _may_help(s, topics, goal)]
    for oldest, joins, novel in (
        (level - 2, 1, level),
        (level - 2, 3, level // 4),
        (level - 1, 1, 0),
    ):
        search, present = Instances(ctx, goal, oldest), _Present(ctx)
        for schema in schemas:
            allowed = novel if schema.topics else min(novel, level // 4)
            if oldest < level - 1 or (schema.topics and len(schema.triggers) == 1):
                found = islice(search.of(schema, {}, cited=False, joins=joins), 40 * level)
                for fact in islice((f for f in found if present.lacks(f) <= allowed), 8 * level):
                    ctx.add(fact, guess=True, age=oldest + 1)
        propagate(ctx, goal, 0)


class _Present:
    """The functions in a context. A rank or a determinant is known by its argument, up to scale."""

    def __init__(self, ctx: Context) -> None:
        self.ideal = ctx.ideal()
        self.atoms = set(ctx.atoms)
        self.shapes = {(a.kind, a.args[0].shape) for a in ctx.atoms_of("rank", "det")}
        self.forms = {self._form(a.kind, a.args[0]) for a in ctx.atoms_of("rank", "det")}
        self.forms |= {self._form(kind, identity(m)) for kind, (m, n) in self.shapes if m == n}

    def _form(self, kind: str, matrix: Poly) -> object:
        vector = self.ideal.vector(matrix)
        lead = fmpq(next(iter(vector.values()), 1))
        return kind, matrix.shape, frozenset((key, c / lead) for key, c in vector.items())

    def _has(self, atom: Node) -> bool:
        if atom in self.atoms or atom.kind not in ("rank", "det"):
            return atom in self.atoms
        alike = (atom.kind, atom.args[0].shape) in self.shapes
        return alike and self._form(atom.kind, atom.args[0]) in self.forms

    def lacks(self, fact: Fact) -> int:
        atoms = atoms_in([_conclusion(fact.formula)])
        return sum(not self._has(a) for a in atoms if a.kind in TOPICS or a.kind == "pinv")


def _may_help(schema: Schema, topics: frozenset[str], goal: Formula) -> bool:
    if schema.topics:
        # A fold can come out of a statement that had none, as aⁿ does from det(a I).
        functions = schema.topics & {"rank", "det", "eig", "sqrt"}
        return functions <= topics and bool(schema.topics & topics)
    return goal.kind != "zero" or any(literal.kind == "zero" for literal in schema.conclusions)


def _conclusion(formula: Formula) -> Formula:
    return _conclusion(formula.args[1]) if formula.kind == "implies" else formula


def propagate_at_sight(ctx: Context, goal: Formula, level: int) -> None:
    propagate(ctx, goal, 0)


def propagate(ctx: Context, goal: Formula, level: int) -> None:
    """Where all the options of a clause but one are ruled out, the last one holds."""
    for effort in range(min(level, 3) + 1):
        progress = True
        while progress and not ctx.absurd:
            progress = False
            for clause in list(ctx.clauses):
                if effort <= max(0, level - clause.guess) and (
                    effort == 0
                    or ctx.first_time(
                        "tried",
                        clause.fact.formula,
                        effort,
                        level,
                        goal if not clause.guess else None,
                    )
                ):
                    progress |= _resolve(ctx, clause, effort)


def _resolve(ctx: Context, clause: Clause, effort: int) -> bool:
    options = clause.options
    if any(option in ctx.known for option in options):
        ctx.clauses.remove(clause)
        return False
    is_rule = clause.fact.formula.kind == "implies"
    if is_rule and clause.guess and effort and _already_holds(ctx, options[1]):
        ctx.clauses.remove(clause)
        return False
    refuted: list[Fact] = []
    remaining: list[Formula] = []
    for place, option in enumerate(options):
        if len(remaining) > 1 or (place == len(options) - 1 and not remaining):
            denial = None
        elif is_rule and place:
            denial = ctx.known.get(negation(option))
        else:
            denial = ctx.side(negation(option), effort if is_rule else min(effort, 1))
        if denial:
            refuted.append(denial)
        else:
            remaining.append(option)
    if len(remaining) > 1:
        return False
    ctx.clauses.remove(clause)
    if not remaining:
        ctx.absurd = infer(FALSE, clause.fact)
    else:
        ctx.add(infer(remaining[0], clause.fact, *refuted), guess=clause.guess, age=clause.age)
    return True


def _already_holds(ctx: Context, formula: Formula) -> bool:
    parts = consequences(formula) or (formula,)
    return all(part.kind == "zero" and ctx.vanishes(part.args[0]) for part in parts)
