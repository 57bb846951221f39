"""Draw conclusions from implications and alternatives."""

from exactproj.kernel.formulas import FALSE, Formula, negation
from exactproj.search.context import Clause, Context, consequences
from exactproj.search.facts import Fact, infer


def by_conclusion(ctx: Context, goal: Formula) -> Fact | None:
    """A compound goal that is word for word the conclusion of a clause is not taken apart."""
    for clause in [c for c in ctx.clauses if goal in c.options]:
        denials = [ctx.side(negation(option), 1) for option in clause.options if option is not goal]
        if all(denials):
            return infer(goal, clause.fact, *filter(None, denials))
    return None


def propagate_at_sight(ctx: Context, goal: Formula, level: int) -> None:
    propagate(ctx, goal, 0)


def propagate(ctx: Context, goal: Formula, level: int) -> None:
    """Where all the options of a clause but one are ruled out, the last one holds."""
    for effort in range(min(level, 3) + 1):
        progress = True
        while progress and not ctx.absurd:
            due = [clause for clause in ctx.clauses if _is_due(ctx, clause, goal, level, effort)]
            progress = sum(_resolve(ctx, clause, effort) for clause in due) > 0


def _is_due(ctx: Context, clause: Clause, goal: Formula, level: int, effort: int) -> bool:
    """A guess is tried once at each level, and less hard; a stated clause again for each goal."""
    occasion = clause.fact.formula, effort, level, clause.guess or goal
    return not effort or (effort <= level - clause.guess and ctx.first_time("tried", *occasion))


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
