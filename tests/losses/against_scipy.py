"""Holds the example losses to SciPy's optimum of the same model, written again in NumPy.

Usage: against_scipy.py EXAMPLES NAME. It prints what `gputune run` did.
"""

import csv
import subprocess
import sys

import numpy as np
from scipy import optimize, signal, special, stats

rng = np.random.default_rng(7)
YEARS = np.array([0.25, 0.5, 1, 2, 3, 5, 7, 10, 20, 30])


def returns():
    """As fractions, so that omega is near 1e-6."""
    y, h = np.empty((900, 2)), np.ones(2)
    for t in range(len(y)):
        y[t] = np.sqrt(h * 4 / 6) * rng.standard_t(6, 2)
        h = 0.05 + (0.07 + 0.1 * (y[t] < 0)) * y[t] ** 2 + 0.82 * h
    return y / 100


def variances(y, mu, omega, alpha, beta):
    shocks = np.r_[y.var(), (omega + alpha * (y - mu) ** 2)[:-1]]
    return signal.lfilter([1], [1, -beta], shocks)


def gjr(y, mu, omega, alpha, gamma, beta):
    h = variances(y, mu, omega, alpha + gamma * (y < mu), beta)
    return -stats.norm.logpdf(y, mu, np.sqrt(h))


def garch(y, mu, omega, alpha, beta):
    return gjr(y, mu, omega, alpha, 0, beta)


def student_t(y, mu, omega, alpha, beta, nu):
    return -stats.t.logpdf(y, nu, mu, np.sqrt(variances(y, mu, omega, alpha, beta) * (1 - 2 / nu)))


def regression():
    x = rng.standard_normal((900, 3)) * [1, 10, 0.1]
    return np.c_[1 + x @ [2, -0.3, 5] + rng.standard_t(2, 900), x]


def huber(y, *p):
    return special.huber(1.345, y[:, 0] - p[0] - y[:, 1:] @ p[1:])


def curve(level, slope, curvature, tau):
    mean = -np.expm1(-YEARS / tau) / (YEARS / tau)
    return level + slope * mean + curvature * (mean - np.exp(-YEARS / tau))


def yields():
    return np.array([curve(5, -3, c, 1.5) + rng.normal(0, 0.02, 10) for c in (-4, -5, -6)])


def nelson_siegel(y, *p):
    return -stats.norm.logpdf(y, curve(*p[:4]), p[4]).sum(1)


# The table, the window and the step, and where SciPy starts, which also gives each parameter's scale.
MODELS = {
    garch: (returns, 800, 100, dict(mu=1e-4, omega=8e-6, alpha=0.1, beta=0.8)),
    gjr: (returns, 800, 100, dict(mu=1e-4, omega=8e-6, alpha=0.1, gamma=0.1, beta=0.8)),
    student_t: (returns, 800, 100, dict(mu=1e-4, omega=8e-6, alpha=0.1, beta=0.8, nu=5)),
    huber: (regression, 800, 100, dict(intercept=1, b1=1, b2=-0.1, b3=3)),
    nelson_siegel: (yields, 1, 1, dict(level=5, slope=-3, curvature=-4, tau=1.4, sigma=0.05)),
}


def optimum(terms, start):
    def total(u):
        with np.errstate(invalid="ignore"):
            return np.nan_to_num(terms(u * start).sum(), nan=1e30)

    found = np.ones(len(start))
    for _ in range(2):
        limits = dict(xatol=1e-7, fatol=1e-10, maxfev=10000, maxiter=10000)
        found = optimize.minimize(total, found, method="Nelder-Mead", options=limits).x
    return found * start


def standard_errors(terms, x, steps, is_likelihood):
    def scores(at):
        moves = np.diag(steps)
        return np.array([terms(at + d) - terms(at - d) for d in moves]) / (2 * steps[:, None])

    slopes = [(scores(x + d) - scores(x - d)).sum(1) for d in np.diag(steps)]
    inverse = np.linalg.inv(np.array(slopes) / (2 * steps[:, None]))
    return np.sqrt(
        np.diag(inverse if is_likelihood else inverse @ scores(x) @ scores(x).T @ inverse)
    )


def main(examples, name):
    model = globals()[name]
    make, window, step, start = MODELS[model]
    table, names = make(), list(start)
    header = ",".join(f"y{j}" for j in range(table.shape[1]))
    np.savetxt("table.csv", table, delimiter=",", header=header, comments="")
    case = ["series=table.csv", f"loss={examples}/{name}.h", f"window={window}", f"step={step}"]
    if make is yields:  # Three rows of a column may well only rise, as an index does.
        case.append(f"columns={header}")
    subprocess.run(["gputune", "run", "fit", *case, "-o", "fits.csv"], check=True)
    fits = list(csv.DictReader(open("fits.csv")))
    assert len(fits) == ((len(table) - window) // step + 1) * (2 if make is returns else 1)
    for fit in fits:
        y = table[int(fit["start"]) :][:window]
        y = y[:, int(fit["column"][1:])] if make is returns else y

        def terms(x, y=y):
            return model(y, *x)

        best = optimum(terms, np.array(list(start.values())))
        got, errors = (np.array([float(fit[each + end]) for each in names]) for end in ("", "_se"))
        assert fit["status"] == "ok", fit
        assert abs(float(fit["loss"]) - terms(best).sum()) < 1e-6, (fit, terms(best).sum())
        assert np.all(np.abs(got - best) < 1e-3 * errors), (got, best)
        want = standard_errors(terms, best, 1e-3 * errors, model is not huber)
        assert np.allclose(errors, want, rtol=2e-3, atol=0), (errors, want)


main(*sys.argv[1:])
