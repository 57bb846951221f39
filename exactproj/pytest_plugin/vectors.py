"""`@pytest.mark.exactproj_vectors(operation, ...)` runs a test once for each chosen `case`."""

import pytest

MARK = "exactproj_vectors"


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line(
        "markers",
        f"{MARK}(operation, family=, precision=, level=, id=, exclude=, size=, seed=, place=): "
        "run the test on certified test vectors, given as its argument `case`",
    )


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if marks := list(metafunc.definition.iter_markers(MARK)):
        from exactproj.errors import InputError
        from exactproj.vectors import select

        try:
            cases = [case for mark in marks for case in select(*mark.args, **mark.kwargs)]
        except (InputError, OSError, TypeError) as error:
            message = f"{metafunc.definition.nodeid}: {MARK}: {error}"
            raise pytest.Collector.CollectError(message) from None
        metafunc.parametrize("case", cases, ids=[case.id for case in cases])
