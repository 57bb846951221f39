"""Help for a refuted claim: single edits that are themselves proved."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, zip_longest
from time import monotonic

from exactproj.checking.edits import added_properties, edited
from exactproj.kernel import certificate, meaning
from exactproj.kernel.conditions import children
from exactproj.kernel.syntax import Connective, Formula, Property, Relation, Statement
from exactproj.kernel.terms import Rejected
from exactproj.language import Claim, Document, show
from exactproj.language.trees import Tree
from exactproj.refuter import find_counterexample, find_instance
from exactproj.search.prover import Prover, Unproved

MOST_REPAIRS = 2
_MOST_CANDIDATES = 300


def repairs(claim: Claim, document: Document, prover: Prover, deadline: float) -> Iterator[str]:
    """Each repair is a formula that can be put in the place of the claim's."""
    mended: list[object] = []
    for premise, conclusion in _candidates(claim):
        if monotonic() > deadline or len(mended) == MOST_REPAIRS:
            return
        if premise and premise.subject in mended:
            continue  # A weaker property was enough.
        extra = (premise,) if premise else ()
        statement = Statement((*claim.statement.hypotheses, *extra), conclusion)
        if _is_proved(replace(claim, statement=statement, steps=()), document, prover, deadline):
            mended.append(premise and premise.subject)
            yield show(Connective("=>", (premise, conclusion)) if premise else conclusion)


def _candidates(claim: Claim) -> Iterator[tuple[Property | None, Formula]]:
    conclusion = claim.statement.conclusion
    edits = ((None, formula) for formula in _distinct(conclusion))
    additions = ((premise, conclusion) for premise in added_properties(claim))
    return filter(None, chain.from_iterable(zip_longest(edits, edits, additions)))


def _distinct(conclusion: Formula) -> Iterator[Formula]:
    """The edits whose shapes fit, and which say something that no earlier one said."""
    seen = set()
    for formula in islice(chain([conclusion], edited(conclusion)), _MOST_CANDIDATES):
        try:
            meant = meaning.formula(formula)
        except Rejected:
            continue
        if meant not in seen and not _is_empty(formula):
            seen.add(meant)
            if formula is not conclusion:
                yield formula


def _is_empty(tree: Tree) -> bool:
    """Whether the edit has made two sides the same, as A B = A B."""
    if isinstance(tree, Relation):
        return tree.left == tree.right
    if isinstance(tree, Connective) and len(set(tree.args)) < len(tree.args):
        return True
    return any(map(_is_empty, children(tree)))


def _is_proved(claim: Claim, document: Document, prover: Prover, deadline: float) -> bool:
    findings = find_counterexample(claim.statement, deadline, 0)
    if findings.counterexample or not findings.held:
        return False
    try:
        proof = prover.prove(claim, document, (deadline - monotonic()) / 2, 1)
        certificate.check(proof.theorem, claim.statement)
    except (Unproved, Rejected):
        return False
    instance = find_instance(claim.statement, deadline)
    return instance is not None and instance.meets_premises
