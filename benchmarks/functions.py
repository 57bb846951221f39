"""Every public function on fresh inputs: small, usual, and with ten times as many entries.

Each size runs in a process of its own, whose peak memory is given. The peer is the fastest way to
an answer at all: float64, about 15 digits at best and none certified, against our certified 30.
numerics.py and proving.py have the peers that do the same work.
"""

import sys
import time
from functools import partial

import fresh

import exactproj

ORDERS, ROWS, CLAIMS = (10, 100, 316), (100, 100_000, 1_000_000), (1, 10, 100)
GRADED = (10, 50, 158)
# For each function: what its size counts, its sizes, and its peer.
FUNCTIONS = {
    "check": ("claims", CLAIMS, None),
    "prove": ("claims", CLAIMS, None),
    "derive_rotation": ("calls", (1,), None),
    "eigh": ("order", ORDERS, "numpy eigh"),
    "svd": ("order", ORDERS, "numpy svd"),
    "power": ("order", (3, 30, 95), "numpy eig"),
    "compare": ("order", GRADED, None),
    "assert_correct": ("order", GRADED, None),
    "load": ("lines of 10", (100, 10_000, 100_000), "numpy loadtxt"),
    "regress": ("rows of 10", ROWS, "numpy lstsq"),
    "pca": ("rows of 10", ROWS, "numpy cov, eigh"),
    "cca": ("rows of 10", ROWS, "numpy qr, svd"),
    "covariance": ("rows of 10", ROWS, "numpy cov, svd"),
    "lda": ("rows of 10", ROWS, "numpy cov, eig"),
    "angles": ("rows of 10", (100, 1_000, 10_000), "numpy qr, svd"),
    "dissociation": ("rows of 10", ROWS, "numpy det"),
    "true_score": ("scores", (100, 5_000, 50_000), "numpy"),
}


def contest(name, size):
    """Our call, and the peer's."""
    function = getattr(exactproj, name)
    if name == "derive_rotation":
        return function, None
    if name in ("check", "prove"):
        return lambda: require(function(fresh.claims(size), timeout=60)), None

    import numpy as np
    from numpy import linalg

    is_square = FUNCTIONS[name][0] == "order"
    a = np.random.default_rng().normal(size=(size, size if is_square else 10))
    x, y = a[:, :5], a[:, 5:]

    def cosines(x, y):
        return linalg.svd(linalg.qr(x)[0].T @ linalg.qr(y)[0])

    match name:
        case "eigh":
            return partial(function, a + a.T), partial(linalg.eigh, a + a.T)
        case "svd":
            return partial(function, a), partial(linalg.svd, a)
        case "power":
            return partial(function, abs(a)), partial(linalg.eig, abs(a))
        case "compare" | "assert_correct":
            return partial(function, "eigh", a + a.T, got=linalg.eigh(a + a.T)), None
        case "load":
            lines = [",".join(map(repr, row)) for row in a.tolist()]
            text = "\n".join(lines)
            return lambda: function(text).matrix(), partial(np.loadtxt, lines, delimiter=",")
        case "regress":
            return partial(function, a, y=0), partial(linalg.lstsq, a[:, 1:], a[:, 0])
        case "pca":
            return partial(function, a), lambda: linalg.eigh(np.cov(a.T))
        case "cca":
            return partial(function, a, y=range(5)), lambda: cosines(x - x.mean(0), y - y.mean(0))
        case "covariance":
            return partial(function, a, y=range(5)), lambda: linalg.svd(np.cov(a.T)[:5, 5:])
        case "lda":
            a[:, 0] = np.arange(size) % 3

            def discriminants():
                within = sum(np.cov(a[a[:, 0] == group, 1:].T) for group in range(3))
                return linalg.eig(linalg.solve(within, np.cov(a[:, 1:].T)))

            return partial(function, a, group=0), discriminants
        case "angles":
            return partial(function, x, y), partial(cosines, x, y)
        case "dissociation":

            def volumes():
                gram = a.T @ a
                return linalg.det(gram) / linalg.det(gram[:5, :5]) / linalg.det(gram[5:, 5:])

            return partial(function, x, y), volumes
        case "true_score":
            scores = (100 + 15 * a[:, 0]).round()
            ours = partial(function, scores, reliability="0.8")
            return ours, lambda: (0.8 * scores + 0.2 * scores.mean(), scores.std())


def require(verdicts):
    if not verdicts:
        sys.exit("a claim did not get its expected verdict")


def least_seconds(work):
    """Of two runs or more, unless one is long: the first pays for imports."""
    times = []
    while sum(times) < (3 if len(times) < 2 else 0.3) and len(times) < 20:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def main():
    print("| function | size | ms | process peak, MB | float64 peer | peer, ms | time ratio |")
    print("| --- | --- | ---: | ---: | --- | ---: | ---: |")
    for name, (unit, sizes, peer) in FUNCTIONS.items():
        for size in sizes:
            _, peak, output = fresh.process(__file__, name, str(size), "0")
            ours, against = float(output), "| |"
            if peer:
                theirs = float(fresh.process(__file__, name, str(size), "1")[2])
                against = f"{peer} | {theirs:,.2f} | {ours / theirs:,.1f}"
            what = f"{unit}: {size:,}"
            print(f"| `{name}` | {what} | {ours:,.1f} | {peak:.0f} | {against} |", flush=True)


if __name__ == "__main__":
    if sys.argv[1:]:
        name, size, side = sys.argv[1:]
        print(1e3 * least_seconds(contest(name, int(size))[int(side)]))
    else:
        main()
