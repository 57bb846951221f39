"""Every command as a whole process, on fresh inputs: small, usual, and ten times as large.

The peer is a NumPy script that reads the same file and prints float64 results, none certified.
"""

import os
import random
import shlex
import tempfile
from pathlib import Path

import fresh

CLAIMS, ORDERS, ROWS = (1, 20, 200), (10, 100, 316), (100, 20_000, 200_000)
HEADER = "a,b,c,d,e,f,h,i,j,g"
NUMPY = """
import json, sys, numpy as np
from numpy.linalg import *
a, *others = (np.loadtxt(file, delimiter=",", comments="a") for file in sys.argv[1:])
cosines = lambda x, y: svd(qr(x)[0].T @ qr(y)[0])
print(json.dumps([np.real(part).tolist() for part in ({})]))
"""
ON_MATRICES = {"eigh": "eigh(a)", "svd": "svd(a)"}
ON_SPANS = {
    "angles": "cosines(a, *others)",
    "dissociation": "[np.prod(1 - cosines(a, *others)[1] ** 2)]",
}
ON_TABLES = {
    "regress --y a": "lstsq(a[:, 1:], a[:, 0])",
    "pca": "eigh(np.cov(a.T))",
    "cca --y a,b,c": "cosines(*np.split(a - a.mean(0), [3], 1))",
    "covariance --y a,b,c": "svd(np.cov(a.T)[:3, 3:])",
    "lda --group g": "eig(solve(sum(np.cov(a[a[:, 9] == g, :9].T) for g in range(3)),"
    " np.cov(a[:, :9].T)))",
}


def row(words, size="", peer=None, *files):
    seconds, peak, _ = fresh.process("-m", "exactproj", *shlex.split(words))
    against = "| |"
    if peer:
        theirs, their_peak, _ = fresh.process("-c", NUMPY.format(peer), *files)
        against = f"{theirs:.2f} | {their_peak:.0f} | {seconds / theirs:.1f}"
    print(f"| `{words}` | {size} | {seconds:.2f} | {peak:.0f} | {against} |", flush=True)


def number():
    return f"{random.gauss(0, 1):.6f}"


def write(name, rows):
    with open(name, "w") as file:
        file.writelines(",".join(cells) + "\n" for cells in rows)


def table(rows):
    yield [HEADER]
    for i in range(rows):
        yield [*(number() for _ in range(9)), str(i % 3)]


def claims():
    for count in CLAIMS:
        Path("a.claim").write_text(fresh.claims(count))
        size = f"{count} claims" if count > 1 else "1 claim"
        row("check a.claim --certificate proof.json", size)
        row("check a.claim", f"{size}, cached")
        row("replay a.claim proof.json", size)
        row("check a.claim --explain", size)
        row("list a.claim", size)
        row("show c0 a.claim", size)
        row(f"book a.claim --out site{count}", size)
    row("check -q --timeout 60", "the shipped proofs")
    row("check -q --timeout 60", "the shipped proofs, cached")


def matrices():
    for order in ORDERS:
        lower = [[number() for _ in range(i + 1)] for i in range(order)]
        write("a.csv", ([lower[max(i, j)][min(i, j)] for j in range(order)] for i in range(order)))
        for operation, peer in ON_MATRICES.items():
            row(f"compute {operation} a.csv --json", f"order {order}", peer, "a.csv")
        fresh.process(
            "-c",
            "import json, numpy as np; w, v = np.linalg.eigh(np.loadtxt('a.csv', delimiter=','));"
            "json.dump({'eigenvalues': w.tolist(), 'eigenvectors': v.tolist()},"
            " open('b.json', 'w'))",
        )
        row("compare eigh a.csv --got b.json", f"order {order}")
    for order in (3, 30, 95):
        write("a.csv", ([number().lstrip("-") for _ in range(order)] for _ in range(order)))
        row("compute power a.csv --json", f"order {order}", "eig(a)", "a.csv")


def tables():
    for rows in ROWS:
        write("a.csv", table(rows))
        for operation, peer in ON_TABLES.items():
            row(f"compute {operation} a.csv --json", f"{rows:,} × 10", peer, "a.csv")
    for rows in (100, 1_000, 10_000):
        write("a.csv", table(rows))
        write("b.csv", table(rows))
        for operation, peer in ON_SPANS.items():
            row(f"compute {operation} a.csv b.csv --json", f"{rows:,} × 10", peer, "a.csv", "b.csv")
        words = "compute true-score a.csv --score a --reliability 0.8 --json"
        row(words, f"{rows:,} scores", "[0.8 * a[:, 0] + 0.2 * a[:, 0].mean()]", "a.csv")


def suites():
    seed = random.randrange(10**6)
    for number, (size, choice) in enumerate([("one family", " --family wilkinson"), ("all", "")]):
        row(f"vectors --out v{number} --seed {seed}{choice}", size)
        row(f"audit numpy --vectors v{number} --save-baseline v{number}.json", size)
    for count in (10, 100):
        counts = (f"--{kind} {count}" for kind in ("claims", "certificates", "numbers", "parsers"))
        row(f"campaign {' '.join(counts)} --seed {seed}", f"{4 * count} cases")


def main():
    print("| command | size | s | peak, MB | NumPy, s | NumPy, MB | time ratio |")
    print("| --- | --- | ---: | ---: | ---: | ---: | ---: |")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["EXACTPROJ_CACHE"] = str(Path(folder, "cache"))
        row("--help")
        for part in (claims, matrices, tables, suites):
            part()


if __name__ == "__main__":
    main()
