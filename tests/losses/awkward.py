"""Losses on which Newton's method alone stops short, or stops where there is no optimum.

Usage: awkward.py EXAMPLES. It prints what `gputune run` did.
"""

import pathlib
import subprocess
import sys

import numpy as np
from scipy import optimize, signal

rng = np.random.default_rng(3)


def free(*names, start=0):
    return "".join(f"PARAMETER({name}, -INFINITY, INFINITY, {start});\n" for name in names)


def fit(loss, table, *axes):
    pathlib.Path("awkward.h").write_text(loss)
    np.save("table.npy", table)
    run = "gputune run fit series=table.npy loss=awkward.h returns=unchecked -o fits.csv"
    subprocess.run([*run.split(), *axes], check=True)
    fits = np.genfromtxt("fits.csv", delimiter=",", names=True, dtype=None, encoding="utf-8")
    return np.atleast_1d(fits)


def quantile_regression_on_years():
    x = rng.standard_normal((160, 2)) + [0, 2000]
    y = x @ [2, -0.4] + rng.standard_t(3, 160)
    loss = """COLUMNS(3); real row_loss(parameters p, row y) {
        real e = y[0] - p.a - p.b * y[1] - p.c * y[2];
        return e * (0.9 - (e < 0)); }"""
    fits = fit(free(*"abc") + loss, np.c_[y, x], "window=60", "step=10")
    assert len(fits) == 11
    for found in fits:
        rows = slice(found["start"], found["start"] + 60)
        best = optimize.linprog(
            np.r_[np.zeros(3), np.full(60, 0.9), np.full(60, 0.1)],
            A_eq=np.c_[np.ones(60), x[rows] - [0, 2000], np.eye(60), -np.eye(60)],
            b_eq=y[rows],
            bounds=[(None, None)] * 3 + [(0, None)] * 120,
        )
        assert found["status"] == "ok" and abs(found["loss"] / best.fun - 1) < 1e-9, (found, best)


def garch_against_a_constraint(constraint, status):
    def loss(p, y):
        shocks = np.r_[y.var(), p[1] + p[2] * (y[:-1] - p[0]) ** 2]
        h = signal.lfilter([1], [1, -p[3]], shocks)
        return 0.5 * np.sum(np.log(2 * np.pi * h) + (y - p[0]) ** 2 / h)

    table = rng.standard_normal((300, 6)) * np.exp(np.linspace(0, 3, 300))[:, None]
    fits = fit(pathlib.Path(sys.argv[1], "garch.h").read_text() + constraint, table)
    are_held = fits["alpha"] + fits["beta"] > 1 - 1e-5
    assert sum(are_held) >= 3 and set(fits["status"][are_held]) == {status}, fits
    for found, y in zip(fits, table.T, strict=True):
        best = optimize.minimize(
            loss,
            [found[name] for name in ("mu", "omega", "alpha", "beta")],
            (y,),
            bounds=[(None, None), (0, None), (0, 1), (0, 1)],
            constraints=dict(type="ineq", fun=lambda p: 1 - p[2] - p[3]),
            tol=1e-12,
        )
        best.x[3] = min(best.x[3], 1 - best.x[2])  # SciPy may end just past the constraint.
        assert found["loss"] - loss(best.x, y) < 2e-6, (found, best)


def a_square_leaves_its_bound_and_a_constant_hides_nothing():
    y = rng.normal(5, 3, 100)
    loss = """LIKELIHOOD; PARAMETER(root, 0, INFINITY, 0); PARAMETER(s, 0, INFINITY, 1);
        real row_loss(parameters p, double y) {
            return 1e9 + log(p.s) + pow((y - p.root * p.root) / p.s, 2) / 2; }"""
    (found,) = fit(loss, y)
    got = [found["root"] ** 2, found["s"], found["s_se"]]
    assert np.allclose(got, [y.mean(), y.std(), y.std() / np.sqrt(200)], rtol=1e-4), found


def no_answer_is_ok():
    t = np.linspace(20, 1000, 50)
    decay = np.c_[100 * np.exp(-0.003 * t) + 10 + rng.standard_normal(50), t]
    curve = """COLUMNS(2);
        real row_loss(parameters p, row y) { return pow(y[0] - p.a * exp(-p.k * y[1]) - p.c, 2); }"""
    (found,) = fit(free(*"ak", start=1) + free("c") + curve, decay)
    assert found["status"] == "flat" or found["loss"] < 100, found

    # The second column has no event, so its rate's logarithm has no least value.
    poisson = "LIKELIHOOD; real row_loss(parameters p, double y) { return 1 + exp(p.a) - y * p.a; }"
    fits = fit(free("a") + poisson, np.c_[np.arange(20) % 3 == 0, np.zeros(20)])
    assert fits["status"].tolist() == ["ok", "flat"] and np.isclose(fits["a"][0], np.log(0.35)), (
        fits
    )

    weibull = """LIKELIHOOD; PARAMETER(k, 0, INFINITY, 1); PARAMETER(l, 0, INFINITY, 1);
        real row_loss(parameters p, double y) {
            return pow(y / p.l, p.k) - log(p.k / p.l) - (p.k - 1) * log(y / p.l); }"""
    assert fit(weibull, np.full(50, 2.5))["status"].tolist() == ["no-optimum"]


quantile_regression_on_years()
garch_against_a_constraint("POSITIVE(1 - p.alpha - p.beta);", "boundary")
garch_against_a_constraint(
    "real window_loss(parameters p, window w) { return p.alpha + p.beta < 1 ? 0 : INFINITY; }",
    "edge",
)
a_square_leaves_its_bound_and_a_constant_hides_nothing()
no_answer_is_ok()
