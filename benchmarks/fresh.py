"""Fresh claims, and the cost of a process. Nothing heavy is imported: a child's peak memory
starts from its parent's.
"""

import os
import random
import subprocess
import sys
import tempfile
import time

_FORMS = (
    "claim c{i}: inv({a} A + U V) = (inv(A) - inv(A) U inv({a} I + V inv(A) U) V inv(A)) / {a}",
    "claim c{i}: (y - {a} U b)'(y - {a} U b) >= y'(I - U inv(U'U) U') y",
    "claim c{i}: det({a} A + {a} U V) = det({a} A) det(I + V inv(A) U)",
    "refute c{i}: inv(A + {a} U V) = inv(A) + {a} U V",
    "claim c{i}: rank({a} U'U) = rank(U)",
)
_NAMES = """let A : matrix(n, n)
let U : matrix(n, k)
let V : matrix(k, n)
let y : vector(n)
let b : vector(k)
"""


def claims(count):
    """An identity, an inequality, a determinant, a slip and a rank in turn, each with its own
    coefficient.
    """
    coefficients = enumerate(random.sample(range(2, 1000), count))
    return _NAMES + "".join(
        _FORMS[i % len(_FORMS)].format(i=i, a=a) + "\n" for i, a in coefficients
    )


def process(*arguments, **options):
    """The seconds, peak megabytes and output of Python with these arguments. It must succeed."""
    with tempfile.TemporaryFile() as output:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], stdout=output, **options)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise subprocess.CalledProcessError(child.returncode, arguments)
        output.seek(0)
        megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        return seconds, megabytes, output.read(1000).decode(errors="replace")
