"""Make a counterexample easy to check by hand: small integers, and many zeros."""

from collections.abc import Callable, Iterator, Mapping

from flint import fmpq, fmpq_mat

from exactproj.refuter.irrationals import Angle
from exactproj.refuter.world import Exact, Key, World

_MOST_ATTEMPTS = 400


def _weight(x: fmpq) -> int:
    return 2 * int(x.p.bit_length()) + (abs(x.p) > 2) + (x < 0) + 6 * int((x.q - 1).bit_length())


def _cost(value: Exact) -> int:
    return (
        8 * len(value.multiples) if isinstance(value, Angle) else sum(map(_weight, value.entries()))
    )


def complexity(world: World) -> tuple[int, int]:
    """What "simpler" means: smaller sizes, and then shorter entries."""
    return sum(world.sizes.values()), sum(map(_cost, world.values.values()))


def shrink_entries(world: World, fails: Callable[[World], bool]) -> None:
    """Take each simplification under which the claim still fails, until none is left."""
    attempts, improved = 0, True
    while improved:
        improved = False
        for change in _changes(world):
            before = {key: world.values[key] for key in change}
            if sum(map(_cost, change.values())) >= sum(map(_cost, before.values())):
                continue
            if (attempts := attempts + 1) > _MOST_ATTEMPTS:
                return
            kept = False
            try:
                world.assign(change)
                kept = fails(world)
            finally:
                if not kept:
                    world.assign(before)
            improved = improved or kept


def _changes(world: World) -> Iterator[Mapping[Key, Exact]]:
    """Bold changes first. Each is made from the values as they are by then."""
    keys = list(world.values)
    for key in keys:
        value = world.values[key]
        rows, cols = (1, 1) if isinstance(value, Angle) else (value.nrows(), value.ncols())
        yield {key: fmpq_mat(rows, cols)}
        yield {key: fmpq_mat([[int(i == j) for j in range(cols)] for i in range(rows)])}
    for key in keys:
        if isinstance(value := world.values[key], fmpq_mat) and value:
            content = fmpq(0)
            for x in value.entries():
                content = content.gcd(x)
            yield {key: value / content}
            yield {key: -value / content}
            others = {k: x / content for k, x in world.values.items() if isinstance(x, fmpq_mat)}
            yield others
    for key in keys:
        if isinstance(value := world.values[key], fmpq_mat):
            for i in range(value.nrows()):
                for j in range(value.ncols()):
                    yield from _entry_changes(world, key, i, j)


def _entry_changes(world: World, key: Key, i: int, j: int) -> Iterator[Mapping[Key, Exact]]:
    for simpler in (lambda x: 0, lambda x: 1, lambda x: -1, lambda x: 2, _halved):
        if isinstance(value := world.values[key], fmpq_mat):
            changed = fmpq_mat(value)
            changed[i, j] = simpler(value[i, j])
            if i != j and (value == value.transpose() or value == -value.transpose()):
                mirrored = fmpq_mat(changed)
                mirrored[j, i] = changed[i, j] * (1 if value == value.transpose() else -1)
                yield {key: mirrored}
            yield {key: changed}


def _halved(x: fmpq) -> fmpq:
    return fmpq(int(x if x.q > 1 else x / 2))
