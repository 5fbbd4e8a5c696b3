"""Differences between groups and along an axis. verification/ holds their error rates."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from poise.studies import compare
from poise.studies.axis import axis_of

RNG = np.random.default_rng(0)
SUBJECTS = RNG.normal(size=12)


def one(table, **columns):
    (found,) = compare(table, measures=["x"], subject="subject", **columns)
    return found


def test_more_recordings_of_the_same_subjects_add_no_evidence():
    table = pd.DataFrame({"subject": range(12), "group": list("ab") * 6, "x": SUBJECTS})
    once, often = (one(each, by="group") for each in (table, pd.concat([table] * 20)))
    assert (often.p, often.low) == pytest.approx((once.p, once.low))
    plain = stats.ttest_ind(SUBJECTS[1::2], SUBJECTS[::2])
    assert (once.low, once.high) == pytest.approx(plain.confidence_interval(), abs=0.1)
    assert once.p == pytest.approx(plain.pvalue, abs=0.05)


def test_subjects_in_both_groups_are_compared_with_themselves():
    x = np.append(10 * SUBJECTS, 10 * SUBJECTS + 1 + 0.1 * SUBJECTS[::-1])
    found = one(
        pd.DataFrame({"subject": [*range(12)] * 2, "group": np.repeat(["a", "b"], 12), "x": x}),
        by="group",
    )
    assert found.established and (found.subjects, found.agreeing) == ((12,), 12)
    assert found.estimate == pytest.approx(1, abs=0.1) and found.p == 2 / 2**12


def test_groups_that_were_seen_at_different_ages_do_not_differ_by_that():
    rows = [
        (n, "ab"[n % 2], age, age + 0.1 * SUBJECTS[n])
        for n in range(12)
        for age in ((1, 2, 3), (3, 4, 5))[n % 2]
    ]
    table = pd.DataFrame(rows, columns=["subject", "group", "age", "x"])
    trend, groups = compare(table, by="group", along="age", subject="subject", measures=["x"])
    assert trend.established and trend.estimate == pytest.approx(4)
    assert not groups.established and abs(groups.estimate) < 0.2
    apart = compare(
        table[table["age"] != 3], by="group", along="age", subject="subject", measures="x"
    )
    assert np.isnan(apart[1].estimate)


@pytest.mark.parametrize(
    ("levels", "places"),
    [
        (["1 µM", "vehicle", "500 nM"], [1e-6, 0, 5e-7]),
        (["2024-03-01", "2024-02-01"], [29, 0]),
        ([0, 1000, 0.1, 10, 1], [0, 4, 1, 3, 2]),
        (["pre", "post"], [0, 1]),
    ],
)
def test_doses_and_dates_stand_in_their_own_order(levels, places):
    assert [*map(axis_of(levels).places.get, levels)] == pytest.approx(places)


def test_a_small_group_that_scatters_widely_seldom_differs_by_chance():
    rng, groups = np.random.default_rng(1), [*"a" * 12, *"b" * 4]
    tables = (
        pd.DataFrame({"g": groups, "x": rng.normal(0, [1] * 12 + [4] * 4)}) for _ in range(100)
    )
    assert sum(compare(table, by="g", measures="x")[0].established for table in tables) < 15


def test_a_trend_runs_across_subjects_that_were_each_seen_once():
    ages = np.arange(12) + 7
    table = pd.DataFrame(
        {"subject": range(12), "age": [f"DIV{age}" for age in ages], "x": ages + SUBJECTS}
    )
    found = one(table[::-1], along="age")
    assert (found.first, found.second, found.established) == ("DIV7", "DIV18", True)
    assert found.low < 11 < found.high


def test_p_is_corrected_for_other_measures_but_not_for_copies():
    table = pd.DataFrame({"group": list("ab") * 6, "x": SUBJECTS + [0, 1.5] * 6})
    noise = {f"n{k}": RNG.normal(size=12) for k in range(10)}
    alone = compare(table, by="group", measures=["x"])[0]
    copied = compare(table.assign(y=2 * table["x"]), by="group", measures=["x", "y"])[0]
    among = compare(table.assign(**noise), by="group", measures=["x", *noise])[0]
    assert alone.p == alone.corrected_p == copied.corrected_p == among.p < among.corrected_p / 3


def test_a_measure_that_one_group_mostly_lacks_is_tested_among_those_who_have_it():
    x = [*SUBJECTS[:8], 9, 9.1, *[np.nan] * 6]
    found = one(
        pd.DataFrame({"subject": range(16), "group": np.repeat(["a", "b"], 8), "x": x}), by="group"
    )
    assert found.p == found.least_p == pytest.approx(1 / 45) and found.corrected_p >= found.p


def test_one_subject_gives_an_estimate_and_no_test():
    found = one(pd.DataFrame({"subject": 1, "state": list("aabb"), "x": [1, 2, 4, 5]}), by="state")
    assert found.estimate == 3 and np.isnan([found.p, found.low]).all() and not found.established


def test_long_subject_numbers_stay_apart_beside_an_empty_cell():
    animals = [*range(20240101, 20240109), None]
    table = pd.DataFrame({"animal": animals, "group": [*"aaaabbbbb"], "rate": range(1, 10)})
    (found,) = compare(table, by="group", measures="rate")
    assert found.subjects == (4, 4)
