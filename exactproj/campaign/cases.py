"""What the parts of the campaign have in common."""

from dataclasses import dataclass
from random import Random


class Fault(Exception):
    """exactproj did what it must never do."""


@dataclass
class Case:
    """A part examines one case and names its outcome. It notes the input in `subject`."""

    seed: int
    number: int
    subject: str = ""

    def random(self, shared_by: int = 1) -> Random:
        """The same in every run, and for each `shared_by` cases in a row."""
        return Random(f"{self.seed}/{self.number // shared_by}/{shared_by}")
