"""Grades results against exactproj's test vectors. It needs only Python 3.10's standard library.

In a test:         verdict = check(case, {"eigenvalues": w}) for each case in load(folder)
From any program:  python checker.py RESULTS.jsonl, a file of lines {"id": ..., "results": {...}}
"""

import json
import math
import sys
from collections.abc import Iterator, Mapping
from decimal import Context, Decimal, localcontext
from pathlib import Path
from typing import Any, NamedTuple

FORMAT, VERSION = "exactproj-vectors", 1
GRADES = ("accurate", "stable", "wrong")
DIGITS = {"float64": 16.0, "float32": 7.2}

Vector = list[Decimal]


class Verdict(NamedTuple):
    grade: str
    """Within the tolerance `best`, within `required`, or beyond it."""
    digits: float
    """Correct digits in the worst entry of `quantity`."""
    quantity: str
    """The first that is wrong, or else the first that was given."""
    reason: str


def load(place: str | Path) -> list[dict[str, Any]]:
    """The cases of a file, or of every such file in a folder."""
    place = Path(place)
    cases = []
    for path in sorted(place.glob("*.cases.json")) if place.is_dir() else [place]:
        try:
            content = json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise ValueError(f"{path}: is not JSON: {error}") from None
        if not isinstance(content, dict) or content.get("format") != FORMAT:
            raise ValueError(f"{path}: is not a file of test vectors")
        if content.get("version") != VERSION:
            raise ValueError(f"{path}: has version {content.get('version')}, not {VERSION}")
        if not isinstance(content.get("cases"), list):
            raise ValueError(f"{path}: has no list of cases")
        cases += content["cases"]
    return cases


def inputs(case: Mapping[str, Any]) -> dict[str, Any]:
    """The case's inputs as floats, or lists of them. Nothing is rounded."""

    def read(value: Any) -> Any:
        return list(map(read, value)) if isinstance(value, list) else float.fromhex(value)

    return {name: read(value) for name, value in case["inputs"].items()}


def check(case: Mapping[str, Any], results: Mapping[str, Any]) -> Verdict:
    """Grade whichever of the expected results are given: arrays, lists, numbers or strings."""
    with localcontext(Context(prec=60)):
        verdicts = [
            _verdict(name, expected, results[name], DIGITS[case["precision"]])
            for name, expected in case["expected"].items()
            if name in results
        ]
    if not verdicts:
        return Verdict("wrong", 0, "", f"none of these was given: {', '.join(case['expected'])}")
    grade = max((verdict.grade for verdict in verdicts), key=GRADES.index)
    return next((v for v in verdicts if v.grade == "wrong"), verdicts[0]._replace(grade=grade))


def _verdict(name: str, expected: Mapping[str, Any], got: Any, most_digits: float) -> Verdict:
    try:
        numbers = _numbers(got.tolist() if hasattr(got, "tolist") else got)
        measure = _clusters if "clusters" in expected else _entries
        measures = list(measure(expected, numbers))
    except ValueError as fault:
        return Verdict("wrong", 0, name, f"{name} {fault}")
    verdicts = []
    for error, size, required, best, what in measures:
        grade = "wrong" if error > required else "accurate" if error <= best else "stable"
        digits = -math.log10(min(1, max(float(error / size), 10**-most_digits))) or 0.0
        reason = f"{name}{what}: an error of {float(error):.2g}, where {required:.2g} is allowed"
        verdicts.append(Verdict(grade, digits, name, reason))
    worst = max(verdicts, key=lambda v: (GRADES.index(v.grade), -v.digits))
    return worst._replace(digits=min(v.digits for v in verdicts))


def _numbers(got: Any) -> Any:
    if isinstance(got, list | tuple):
        return list(map(_numbers, got))
    try:
        is_hex = isinstance(got, str) and "x" in got.lower()
        number = Decimal(float.fromhex(got) if is_hex else float(got))
    except (TypeError, ValueError, OverflowError):
        raise ValueError(f"holds {got!r:.40}, which is not a number") from None
    if not number.is_finite():
        raise ValueError(f"holds {number}")
    return number


Measure = tuple[Decimal, Decimal, Decimal, Decimal, str]  # error, size, required, best, what


def _entries(expected: Mapping[str, Any], got: Any) -> Iterator[Measure]:
    values, truths = list(_flat(got)), list(map(Decimal, expected["values"]))
    if len(values) != len(truths):
        if set(expected["required"]) != {"inf"}:
            raise ValueError(f"has {len(values)} entries, not {len(truths)}")
        yield Decimal(1), Decimal(1), Decimal("inf"), Decimal(0), ""  # The rank is in doubt.
        return
    largest = max(map(abs, truths)) or Decimal(1)  # Digits of a zero count from the largest entry.
    for k, (value, truth) in enumerate(zip(values, truths, strict=True)):
        what = f"[{k}] is {float(value)!r} for {float(truth)!r}"
        required, best = Decimal(expected["required"][k]), Decimal(expected["best"][k])
        yield abs(value - truth), abs(truth) or largest, required, best, what


def _flat(got: Any) -> Iterator[Decimal]:
    if isinstance(got, list):
        for part in got:
            yield from _flat(part)
    else:
        yield got


def _clusters(expected: Mapping[str, Any], got: Any) -> Iterator[Measure]:
    rows = [list(_flat(row)) for row in got] if isinstance(got, list) else [[got]]
    height, width = len(expected["values"]), len(expected["values"][0])
    if len(rows) != height or len(set(map(len, rows))) > 1:
        raise ValueError(f"should have {height} rows of one length: vectors are columns")
    for cluster in expected["clusters"]:
        places = cluster["columns"]
        required, best = Decimal(cluster["required"]), Decimal(cluster["best"])
        if places[-1] < len(rows[0]):
            columns = [[row[j] for row in rows] for j in places]
            truths = [[Decimal(row[j]) for row in expected["values"]] for j in places]
            error = _distance(columns, truths, expected["orthonormal"])
        elif required < 1:
            raise ValueError(f"has {len(rows[0])} columns, not {width}")
        else:
            error = Decimal(1)
        yield error, Decimal(1), required, best, f", columns {places}"


def _distance(columns: list[Vector], truths: list[Vector], is_orthonormal: bool) -> Decimal:
    """The sine of the largest angle between the spans, or how far from orthonormal the first is."""
    basis, target = _orthonormal(columns), _orthonormal(truths)
    if len(basis) < len(columns):
        return Decimal(1)
    outside = [_without(u, target) for u in basis]
    # The power method approaches the 2-norm from below, so it never overstates an error.
    longest = max(outside, key=lambda u: _dot(u, u))
    for _ in range(20 * (len(outside) > 1)):
        weights = _orthonormal([[_dot(u, longest) for u in outside]])
        longest = (
            [_dot(weights[0], row) for row in zip(*outside, strict=True)] if weights else longest
        )
    errors = [_dot(longest, longest).sqrt()]
    for i, u in enumerate(columns if is_orthonormal else []):
        errors += [abs(_dot(u, u).sqrt() - 1), *(abs(_dot(u, v)) for v in columns[:i])]
    return min(Decimal(1), max(errors))


def _orthonormal(vectors: list[Vector]) -> list[Vector]:
    basis: list[Vector] = []
    for vector in vectors:
        rest = _without(vector, basis)
        if (length := _dot(rest, rest).sqrt()) > _dot(vector, vector).sqrt().scaleb(-30):
            basis.append([x / length for x in rest])
    return basis


def _without(vector: Vector, basis: list[Vector]) -> Vector:
    for u in basis:
        along = _dot(u, vector)
        vector = [x - along * y for x, y in zip(vector, u, strict=True)]
    return vector


def _dot(u: Any, v: Any) -> Decimal:
    return sum((x * y for x, y in zip(u, v, strict=True)), Decimal(0))


def main(path: str) -> int:
    cases = {case["id"]: case for case in load(Path(__file__).parent)}
    counts = dict.fromkeys(GRADES, 0)
    for number, line in enumerate(Path(path).read_bytes().splitlines(), 1):
        if line.strip():
            try:
                answer = json.loads(line)
                verdict = check(cases[answer["id"]], answer["results"])
            except (ValueError, LookupError, TypeError) as error:
                raise ValueError(f"{path}:{number}: not a case's id and results: {error}") from None
            counts[verdict.grade] += 1
            if verdict.grade == "wrong":
                print(f"{answer['id']}: {verdict.reason}")
    if not any(counts.values()):
        raise ValueError(f"{path}: holds no results")
    print(", ".join(f"{count} {grade}" for grade, count in counts.items()))
    return int(counts["wrong"] > 0)


if __name__ == "__main__":
    try:
        if len(sys.argv) != 2:
            raise ValueError(__doc__)
        sys.exit(main(sys.argv[1]))
    except (OSError, ValueError) as error:
        print(error, file=sys.stderr)
        sys.exit(2)
