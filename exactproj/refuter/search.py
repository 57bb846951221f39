"""The search for instances. Budgets are counts of trials, so the same input gives the same output;
the deadline only stops it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import cycle, islice
from random import Random

from flint import ctx

from exactproj.kernel.conditions import explicit
from exactproj.kernel.syntax import Connective, Formula, Quantified, Statement
from exactproj.refuter.instance import Instance, Report
from exactproj.refuter.literals import Goal, some_branch
from exactproj.refuter.logic import met, truth
from exactproj.refuter.matrices import Unknown
from exactproj.refuter.mending import Mender
from exactproj.refuter.sampling import BITS, SIGNS, SMALL, Sampler, Style, random_style
from exactproj.refuter.shrinking import complexity, shrink_entries
from exactproj.refuter.survey import Survey
from exactproj.refuter.world import NO_HORIZON, OutOfTime, World

_BALL_BITS = 192
_TRIALS = (10, 400, 6000)  # For each effort.
_TOPS = (
    (2, 3),
    (2, 3, 2, 4, 1, 3, 2, 5, 3, 4, 2, 6),
    (2, 3, 4, 2, 3, 5, 2, 3, 4, 6, 3, 7, 1, 4, 8),
)
_OPENING = (
    Style(2, "equal", palettes=(SIGNS,)),
    Style(2, "tall", palettes=(SMALL,)),
    Style(3, "tall"),
    Style(3, "equal", ("low rank",), (SMALL,)),
    Style(4, "tall", palettes=(BITS,)),
    Style(1),
    Style(3, "wide"),
    Style(5, "equal"),
)
_PLAINEST = (Style(1), Style(3, "tall"), Style(2, "equal"), Style(3, "wide"), Style(5, "tall"))
_PREMISE_TRIALS = 120
_HYPOTHESIS_TRIALS = 6000
_SHRINKING_TRIALS = 20
_PATIENCE = 3


@dataclass(frozen=True)
class Findings:
    """`held` counts the distinct instances that met the hypotheses and the claim."""

    counterexample: Instance | None
    held: int


def find_counterexample(statement: Statement, deadline: float, effort: int = 1) -> Findings:
    """Look for an exact instance that meets the hypotheses and certainly fails the claim.

    Efforts 0, 1 and 2 run ever more trials, each its own. `deadline` is on `time.monotonic()`.
    """
    search = _Search(statement, deadline, seed=effort)
    held: set[str] = set()
    styles = search.styles(_OPENING if effort == 0 else (), _TOPS[effort])
    with ctx.workprec(_BALL_BITS):
        with suppress(OutOfTime):
            for style in islice(styles, _TRIALS[effort] if search.survey.order else 10):
                world = search.trial(style, [search.failure], _PATIENCE if effort else 1)
                if search.fails(world):
                    return Findings(search.shrunk(world, style), len(held))
                if search.admits(world) and truth(world, search.conclusion):
                    values = [(key, str(x)) for key, x in world.values.items()]
                    held.add(str((sorted(world.sizes.items()), sorted(values))))
        return Findings(None, len(held))


def find_instance(statement: Statement, deadline: float) -> Instance | None:
    """An exact instance of the hypotheses, and if possible of the premises of the claim too."""
    search = _Search(statement, deadline, seed=0)
    premises = [Goal(premise, True) for premise in _premises(search.conclusion)]
    styles = islice(search.styles(_PLAINEST, _TOPS[1]), _HYPOTHESIS_TRIALS)
    fallback = None
    with ctx.workprec(_BALL_BITS), suppress(OutOfTime):
        for count, style in enumerate(styles):
            if fallback and count >= _PREMISE_TRIALS:
                break
            aims = premises if count < _PREMISE_TRIALS and (fallback or count % 8 < 7) else []
            world = search.trial(style, aims, _PATIENCE)
            if search.admits(world):
                if all(met(world, premise) for premise in premises):
                    return search.report.instance(world, None)
                fallback = fallback or search.report.instance(world, None, meets_premises=False)
    return fallback


def _premises(formula: Formula) -> Iterator[Formula]:
    match formula:
        case Connective("=>", (premise, rest)):
            yield premise
            yield from _premises(rest)
        case Quantified("forall", _, body, None):
            yield from _premises(body)


class _Search:
    def __init__(self, statement: Statement, deadline: float, seed: int) -> None:
        statement = explicit(statement)
        self.conclusion, self.deadline = statement.conclusion, deadline
        self.hypotheses = [Goal(hypothesis, True) for hypothesis in statement.hypotheses]
        self.failure = Goal(self.conclusion, False)
        self.survey = Survey([*statement.hypotheses, self.conclusion])
        self.report = Report(self.survey.order, self.survey.scalars)
        self.random = Random(seed)

    def styles(self, first: Sequence[Style], tops: Sequence[int]) -> Iterator[Style]:
        yield from first
        yield from (random_style(self.random, self.survey, top) for top in cycle(tops))

    def admits(self, world: World) -> bool:
        """Whether the hypotheses certainly hold, and every free variable has a value."""
        try:
            for name, variable in self.survey.variables.items():
                if name in self.survey.order and not variable.indices:
                    world.value(variable, ())
        except Unknown:
            return False
        return all(met(world, hypothesis) for hypothesis in self.hypotheses)

    def fails(self, world: World) -> bool:
        return bool(self.admits(world) and met(world, self.failure))

    def trial(self, style: Style, aims: Sequence[Goal], patience: int) -> World:
        """A world that is built to meet the hypotheses and the aims, though it may not."""
        random, survey = self.random, self.survey
        sampler = Sampler(random, survey, style)
        horizon = random.randint(1, min(style.top + 1, 5)) if survey.has_sequences else NO_HORIZON
        world = World(sampler, survey.names, self.deadline, horizon)
        world.watch_clock()
        with suppress(Unknown):
            mender = Mender(
                world, sampler, list(some_branch(world, [*self.hypotheses, *aims], random))
            )
            if survey.rank_sensitive and style.frame == "plain" and random.random() < 0.15:
                expr = random.choice(survey.rank_sensitive)
                if survey.names(expr) <= survey.order.keys():
                    mender.lower_rank(expr)
            mender.mend(patience)
        return world

    def shrunk(self, world: World, style: Style) -> Instance:
        with suppress(OutOfTime):
            while smaller := self._with_less(world, style):
                world, style = smaller
            shrink_entries(world, self.fails)
        world.deadline = float("inf")  # What is left has been evaluated once already.
        return self.report.instance(world, self.failure)

    def _with_less(self, world: World, style: Style) -> tuple[World, Style] | None:
        """A counterexample with smaller sizes, or with the same sizes and plainer entries."""
        sizes = dict(world.sizes)
        plans = [
            {key: min(n, cap) for key, n in sizes.items()}
            for cap in range(1, max(sizes.values(), default=1))
        ]
        plans += [sizes | {key: n - 1} for key, n in sizes.items() if n > 1 and len(sizes) > 1]
        is_plain = complexity(world)[1] <= 3 * sum(
            len(str(x).split(",")) for x in world.values.values()
        )
        for plan in plans + ([] if is_plain else [sizes]):
            for count in range(_SHRINKING_TRIALS):
                other = style if count % 3 == 1 else random_style(self.random, self.survey, 2)
                other = replace(other, sizes=plan, top=2)
                if count % 3 == 0:
                    other = Style(
                        2, palettes=(self.random.choice((SIGNS, SMALL, BITS)),), sizes=plan
                    )
                found = self.trial(other, [self.failure], 2)
                if self.fails(found) and complexity(found) < complexity(world):
                    return found, other
        return None
