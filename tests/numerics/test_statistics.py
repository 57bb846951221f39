"""pca, regress, cca and lda, against the textbook formulas in mpmath."""

import json
from decimal import Decimal
from fractions import Fraction

import mpmath
import numpy as np
import pytest

import exactproj
from exactproj import InputError, cca, lda, pca, regress

rng = np.random.default_rng(1)
DATA = rng.standard_normal((30, 5)) * [1e-6, 1, 1e7, 3, 1] + [0, 1.7e9, 0, 0, 5]


@pytest.fixture(autouse=True)
def working_precision():
    with mpmath.workdps(120):
        yield


def precise(array):
    return np.array(mpmath.matrix(np.asarray(array).tolist()).tolist())


def centred(array):
    return precise(array) - precise(array).mean(axis=0)


def inverse(array):
    return np.array(mpmath.inverse(mpmath.matrix(array.tolist())).tolist())


def eigenvalues(array):
    found = mpmath.eig(mpmath.matrix(array.tolist()), right=False)
    return np.array(sorted((value.real for value in found), reverse=True))


def assert_digits(got, wanted, digits=29):
    assert np.all(abs(got - wanted) <= abs(wanted) * mpmath.mpf(10) ** -digits)


def assert_small(difference, digits=20):
    assert abs(difference).max() < mpmath.mpf(10) ** -digits


@pytest.mark.parametrize("scale", [False, True])
def test_pca(scale):
    x = centred(DATA)
    if scale:
        x = x / np.array([mpmath.sqrt(column @ column / 29) for column in x.T])
    result, covariance = pca(DATA, scale=scale), x.T @ x / 29
    assert_digits(result.variances, eigenvalues(covariance))
    assert_digits(result.proportions, eigenvalues(covariance) / covariance.trace())
    assert_digits(result.means, precise(DATA).mean(axis=0))
    v = result.components
    assert_small(v.T @ v - np.eye(5), 29)
    assert_small((covariance @ v - v * result.variances) / result.variances[0], 28)


def test_pca_of_more_columns_than_rows():
    data = rng.standard_normal((6, 40))
    result, x = pca(data), centred(data)
    assert (result.rank, result.multiplicities[-1]) == (5, 35)
    assert_digits(result.variances[:5], eigenvalues(x @ x.T / 5)[:5])
    assert_digits(result.means, precise(data).mean(axis=0))
    assert "variances 6 to 40 are exactly equal" in result.notes[0]


def test_pca_of_constants():
    assert pca([[1, 2], [1, 2]]).to_json()["proportions"] is None


@pytest.mark.parametrize("method", ["auto", "cholesky"])
def test_regress(method):
    result = regress(DATA, y=4, method=method)
    x, y = precise(np.c_[np.ones(30), DATA[:, :4]]), precise(DATA)[:, 4]
    coefficients = inverse(x.T @ x) @ x.T @ y
    rss = sum((y - x @ coefficients) ** 2)
    assert_digits(result.coefficients, coefficients)
    assert_digits(result.standard_errors**2, inverse(x.T @ x).diagonal() * rss / 25, 28)
    assert_digits(result.rss, rss)
    assert_digits(result.r_squared, 1 - rss / sum((y - y.mean()) ** 2))
    assert (result.names, result.rank) == (("intercept", "x1", "x2", "x3", "x4"), 5)
    partial = regress(DATA, y=4, given=[0, 3], method=method)
    assert partial.coefficients.tolist() == result.coefficients[[0, 2, 3]].tolist()
    assert partial.standard_errors.tolist() == result.standard_errors[[0, 2, 3]].tolist()


def test_many_regressors_get_the_exact_answers_rounded():
    data = rng.integers(-9, 10, (40, 18)) + 10**6
    result = regress(data, y=0, given=[1])
    for name in "coefficients", "rss", "r_squared":
        assert_digits(getattr(result, name), np.vectorize(mpmath.mpmathify)(result.exact(name)))
    x = precise(np.c_[np.ones(40), data[:, 2:], data[:, 1]])
    assert_digits(result.standard_errors**2, inverse(x.T @ x).diagonal()[:-1] * result.rss / 22, 28)
    data[:, 0] = data[:, 2]
    perfect = regress(data, y=0)
    assert perfect.coefficients.tolist() == [0, 0, 1] + [0] * 15
    assert (perfect.rss, perfect.r_squared, set(perfect.standard_errors)) == (0, 1, {0})


def test_regress_at_deficient_rank_and_without_freedom():
    result = regress({"a": [1, 2, 3], "b": [2, 4, 6], "y": [5, 10, 15]}, y="y", intercept=False)
    assert (result.exact("coefficients"), result.rank, result.rss) == ([1, 2], 1, 0)
    assert "least norm" in result.notes[0]
    through = regress({"x": [0, 1, 2], "y": [1, 1, 2]}, y="y", degree=2)
    assert through.exact("coefficients") == [1, Fraction(-1, 2), Fraction(1, 2)]
    assert through.standard_errors is None
    assert regress({"y": [1, 2]}, y="y").exact("coefficients") == [Fraction(3, 2)]


@pytest.mark.parametrize("split", [2, 3])
def test_cca(split):
    result = cca(DATA, y=range(split, 5))
    x, y = np.split(centred(DATA), [split], axis=1)
    product = inverse(x.T @ x) @ x.T @ y @ inverse(y.T @ y) @ y.T @ x
    assert_digits(result.correlations**2, eigenvalues(product)[:2], 28)
    u, v = x @ result.x_weights, y @ result.y_weights
    assert_small(u.T @ u / 29 - np.eye(2))
    assert_small(v.T @ v / 29 - np.eye(2))
    assert_small(u.T @ v / 29 - np.diag(result.correlations))


def test_cca_decides_zeros_ones_and_dependent_columns():
    a, b, c, d = np.array(
        [[1, 1, -1, -1, 0], [1, -1, 1, -1, 0], [1, -1, -1, 1, 0], [1, 1, 1, 1, -4]]
    )
    result = cca({"a": a, "twice": 2 * a, "b": b, "e": a + 7, "c": c, "d": d}, y="e,c,d")
    assert result.correlations.tolist() == [1, 0]
    assert result.x_weights.tolist() == [[1, 0], [0, 0], [0, 1]]
    assert "'twice'" in result.notes[0] and "zero correlation" in result.notes[1]


@pytest.mark.parametrize("rows", [3, 4, 9])
def test_cca_of_too_few_rows_is_all_ones(rows):
    for _ in range(10):
        result = cca(rng.standard_normal((rows, 2 * rows)), y=range(rows))
        assert result.correlations.tolist() == [1] * (rows - 1)


def test_lda():
    labels = np.arange(30) % 3
    result = lda({"g": labels, **{f"x{j}": column for j, column in enumerate(DATA.T)}}, group="g")
    parts = [centred(DATA[labels == label]) for label in range(3)]
    within, total = sum(part.T @ part for part in parts), centred(DATA).T @ centred(DATA)
    wanted = eigenvalues(inverse(within) @ (total - within))[:2]
    assert_digits(result.eigenvalues, wanted)
    assert_digits(result.wilks, 1 / (1 + wanted).prod())
    assert_digits(result.pillai, (wanted / (1 + wanted)).sum())
    assert_digits(result.pillai, mpmath.mpmathify(result.exact("pillai")))
    v = result.directions
    assert_small(v.T @ within @ v / 27 - np.eye(2))
    assert_small(v.T @ total @ v / 27 - np.diag(1 + wanted))


TABLE = {"g": ["a", "a", "b", "b"], "x": [1, 2, 3, 5], "same": [1, 1, 1, 1], "y": [0, 1, 0, 2]}


@pytest.mark.parametrize(
    ("operation", "data", "options", "message"),
    [
        (pca, [[1, 2]], {}, "two rows"),
        (pca, TABLE, {"columns": "x,same", "scale": True}, "'same' is constant"),
        (cca, TABLE, {"x": "x", "y": "same"}, "every y column is constant"),
        (cca, TABLE, {"x": [], "y": "y"}, "no x column"),
        (lda, TABLE, {"group": "g"}, "'same' is constant or depends"),
        (lda, TABLE, {"group": "same", "columns": "x"}, "two groups"),
        (regress, TABLE, {"y": "y", "x": "x,y"}, "only one of"),
        (regress, TABLE, {"y": "x,y"}, "no column is named"),
        (regress, TABLE, {"y": "y", "x": "same", "method": "cholesky"}, "independent"),
    ],
)
def test_bad_input_names_its_cause(operation, data, options, message):
    with pytest.raises(InputError, match=message):
        operation(data, **options)


def test_the_shared_cases(shared):
    cases = sorted(shared.glob("cases/*/case.json"))
    assert cases
    for path in cases:
        case = json.loads(path.read_text())
        name, *words = case["args"]
        files = [path.parent / word for word in words if word.endswith((".csv", ".mtx"))]
        options = {}
        for word, value in zip(words, [*words[1:], ""], strict=True):
            if word.startswith("--"):
                flags = {"--scale": {"scale": True}, "--no-intercept": {"intercept": False}}
                options |= flags.get(word, {word[2:]: int(value) if value.isdigit() else value})
        got = getattr(exactproj, name)(*files, digits=40, **options).to_json()
        for field, wanted in case["expected"].items():
            for one, other in zip(np.ravel(got[field]), np.ravel(wanted), strict=True):
                miss = abs(Decimal(one) - Decimal(str(other)))
                assert miss <= abs(Decimal(str(other))).scaleb(-case["digits"]), path


@pytest.mark.parametrize("given", [None, [1, 2, 3]])
@pytest.mark.parametrize("rows", [9, 40])
def test_many_dependent_regressors_get_the_exact_answers_rounded(rows, given):
    data = np.random.default_rng(rows).integers(-99, 100, (rows, 22))
    data[:, 3], data[:, 5], data[:, 6] = data[:, 1], data[:, 4] - 3 * data[:, 7], 0
    data[:, 8], data[:, 9] = 5, data[:, 2] + data[:, 10]
    fit = regress(data, y=0, given=given, digits=40)
    exact = [mpmath.mpf(b.numerator) / b.denominator for b in fit.exact("coefficients")]
    assert_digits(fit.coefficients, np.array(exact), 39)
    assert fit.rank == min(rows, 17)
    assert (fit.rss == 0) == (rows == 9)
    if rows > 9:
        x = np.c_[np.ones(rows), data[:, 4 if given else 1 :]]
        if given:
            x -= data[:, given] @ np.linalg.pinv(data[:, given]) @ x
        errors = float(fit.residual_sd) * np.linalg.norm(np.linalg.pinv(x, rtol=1e-10), axis=1)
        assert np.allclose(fit.standard_errors.astype(float), errors, rtol=1e-9, atol=1e-12)
