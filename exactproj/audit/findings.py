"""What an audit found."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

GRADES = ("accurate", "stable", "wrong", "refused")


@dataclass(frozen=True)
class Finding:
    case: str
    function: str
    grade: str
    """A crash, a hang and a NaN are wrong. An exception is a refusal."""
    digits: float
    reason: str
    reproducer: str = ""

    @property
    def family(self) -> str:
        """With its operation, such as "pca/large-offset"."""
        return self.case.rpartition("/")[0]

    @property
    def shown_digits(self) -> str:
        """Rounded down, so that no digit is claimed that is not there."""
        return f"{int(self.digits * 10) / 10:.1f}"


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    versions: Mapping[str, str]
    seed: int

    @property
    def wrong(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.grade == "wrong"]

    def by_function(self) -> dict[str, list[Finding]]:
        groups = defaultdict(list)
        for finding in self.findings:
            groups[finding.function].append(finding)
        return groups

    def counts(self) -> dict[str, Counter[str]]:
        return {name: Counter(f.grade for f in group) for name, group in self.by_function().items()}

    def to_json(self) -> dict[str, Any]:
        results = [asdict(finding) | {"digits": finding.shown_digits} for finding in self.findings]
        return {"versions": self.versions, "seed": str(self.seed), "results": results}
