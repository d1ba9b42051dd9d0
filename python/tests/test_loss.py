"""fit, with a loss in a file."""

import pickle

import gputune
import numpy as np
import pytest

NORMAL = """LIKELIHOOD;
PARAMETER(centre, -INFINITY, INFINITY, 0);
PARAMETER(spread, 0, INFINITY, 1);
real row_loss(parameters p, double y) {
    return y > 1000 ? NAN : log(p.spread) + 0.5 * pow((y - p.centre) / p.spread, 2);
}
"""
LINE = """COLUMNS(2);
PARAMETER(slope, -INFINITY, INFINITY, 0);
real row_loss(parameters p, row y) { return pow(y[0] - %s * p.slope * y[1], 2); }
"""


def saved(folder, text):
    path = folder / "my loss.h"
    path.write_text(text)
    return path


def test_each_column_gets_its_parameters_and_their_errors(lib, rng, tmp_path):
    y = 50 + np.cumsum(rng.standard_normal((60, 3)), axis=0)  # which GARCH would take for prices
    got = gputune.fit(lib.array(y), loss=saved(tmp_path, NORMAL), window=40, step=20)
    windows = np.stack([y[:40], y[20:]])
    assert np.allclose(lib.numpy(got.centre), windows.mean(1))
    assert np.allclose(lib.numpy(got["spread"]), windows.std(1))
    assert np.allclose(lib.numpy(got.centre_se), windows.std(1) / np.sqrt(40))
    assert np.allclose(lib.numpy(got.loss), 40 * (np.log(windows.std(1)) + 0.5))
    assert not lib.numpy(got.status).any()
    assert not hasattr(got, "mu")


def test_an_edit_takes_effect_and_a_joint_fit_has_no_columns(rng, tmp_path):
    x = rng.standard_normal(30)
    for factor in (1, 2):
        got = gputune.fit(np.c_[3 * x, x], loss=saved(tmp_path, LINE % factor), window=5, step=10)
        assert got.slope.shape == (3,) and np.allclose(got.slope, 3 / factor)
    assert np.array_equal(pickle.loads(pickle.dumps(got)).slope, got.slope)
    with pytest.raises(ValueError, match=r"COLUMNS\(2\), and the series has 3"):
        gputune.fit(np.c_[x, x, x], loss=tmp_path / "my loss.h")


@pytest.mark.parametrize("include", ['#include "a.h"', '#define NAME "a.h"\n#include NAME'])
def test_an_edit_to_an_included_file_takes_effect(rng, tmp_path, include):
    x, path = rng.standard_normal(30), saved(tmp_path, f"{include}\n{LINE % 'FACTOR'}")
    (tmp_path / "a.h").write_text('#include "b.h"\n')
    for factor in (1, 2):
        (tmp_path / "b.h").write_text(f"#define FACTOR {factor}\n")
        assert np.allclose(gputune.fit(np.c_[3 * x, x], loss=path).slope, 3 / factor)


def test_a_static_variable_is_refused(rng, tmp_path):
    path = saved(tmp_path, "static double last;\n" + LINE % "(last += y[0])")
    with pytest.raises(gputune.InvalidError, match="static or global variable"):
        gputune.fit(rng.standard_normal((30, 2)), loss=path)


def test_a_window_with_no_answer_is_warned_of(rng, tmp_path):
    y, path = rng.standard_normal(60), saved(tmp_path, NORMAL)
    y[25] = 2000
    with pytest.warns(gputune.TuningWarning, match="in 1 fits NaN or infinite"):
        got = gputune.fit(y, loss=path, window=20, step=20)
    assert got.status.tolist() == [0, 4, 0]
    assert np.allclose(got.centre, [y[:20].mean(), np.nan, y[40:].mean()], equal_nan=True)
    with pytest.raises(ValueError, match="in every window"):
        gputune.fit(y, loss=path)


def test_mistakes_are_named(rng, tmp_path):
    y = rng.standard_normal(60)
    with pytest.raises(ValueError, match="my loss.h:5:.*sprad"):
        gputune.fit(y, loss=saved(tmp_path, NORMAL.replace("log(p.spread", "log(p.sprad")))
    with pytest.raises(ValueError, match="No such file"):
        gputune.fit(y, loss=tmp_path / "absent.h")
    with pytest.raises(ValueError, match="looks like prices"):
        gputune.fit(50 + np.arange(60.0), loss=saved(tmp_path, "TAKES_RETURNS;" + NORMAL))
