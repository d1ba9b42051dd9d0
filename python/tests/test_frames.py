"""pandas's frames and series as the inputs of operations."""

import io

import gputune
import numpy as np
import pytest

pandas = pytest.importorskip("pandas", reason="needs pandas")
DAYS = pandas.bdate_range("2019-12-02", periods=200, name="Date")


@pytest.fixture
def frame(rng):
    return pandas.DataFrame(rng.standard_normal((len(DAYS), 2)), DAYS, ["A", "B"])


@pytest.mark.parametrize(
    "labels",
    [
        DAYS,
        DAYS.to_period("D"),
        DAYS.date,
        *map(DAYS.strftime, ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d %b %Y", "%Y-%m-%d %H:%M"]),
        DAYS.strftime("%Y%m%d").astype(int).rename(None),
        pandas.Index(range(1820, 2020), name="Year"),
        pandas.MultiIndex.from_product([["AAA"], DAYS]),
    ],
    ids=lambda labels: str(labels[0]),
)
def test_fit_refuses_dates_that_run_backwards(frame, labels):
    dated = frame.set_axis(labels)
    np.testing.assert_array_equal(gputune.fit(dated).numbers, gputune.fit(frame.values).numbers)
    for backwards in dated[::-1], dated["A"][::-1]:
        with pytest.raises(ValueError, match="oldest first"):
            gputune.fit(backwards)


def test_fit_refuses_dates_that_were_sorted_as_text(frame):
    for form in "%d/%m/%Y", "%d/%m/%y":
        with pytest.raises(ValueError, match="oldest first.*to_datetime"):
            gputune.fit(frame.set_axis(DAYS.strftime(form)).sort_index())


def test_labels_that_are_not_dates_may_fall(frame):
    newest_first = pandas.read_csv(io.StringIO(frame[::-1].to_csv(index=False)))
    turned = newest_first[::-1]
    want = gputune.fit(turned.values).numbers
    for labels in turned.index, turned.index + 5000, [f"row {i}" for i in turned.index]:
        np.testing.assert_array_equal(gputune.fit(turned.set_axis(labels)).numbers, want)


def test_columns_that_may_hold_na_are_numbers(frame):
    nullable = frame.convert_dtypes()
    np.testing.assert_array_equal(gputune.fit(nullable).numbers, gputune.fit(frame).numbers)
    np.testing.assert_allclose(gputune.inverse(nullable[:2]), np.linalg.inv(frame[:2]))
    nullable.iloc[7, 1] = pandas.NA
    with pytest.raises(ValueError, match="row 7 of column 1 is nan"):
        gputune.fit(nullable)


def test_a_column_that_is_not_numbers_is_named(frame):
    for mixed, name in (frame.reset_index(), "Date"), (frame.assign(Ticker="AAA"), "Ticker"):
        with pytest.raises(ValueError, match=f"the column '{name}' holds"):
            gputune.fit(mixed)
