"""How often a study claims a difference, in simulated tables with several recordings a subject."""

import numpy as np
import pandas as pd
import pytest
from joblib import Parallel, delayed

from poise.studies import compare

TABLES, SUBJECTS = 400, 8
MEASURES = [f"m{number}" for number in range(15)]


def table(seed, shift, paired):
    """Measures are correlated, and so are a subject's 2 to 6 recordings. A tenth is missing.

    A measure's standard deviation over single recordings is 1, and `shift` is added to the first.
    """
    rng, rows = np.random.default_rng(seed), []

    def correlated():
        return np.sqrt(0.3) * rng.normal() + np.sqrt(0.7) * rng.normal(size=len(MEASURES))

    own = [correlated() for _ in range(2 * SUBJECTS)]
    for number in range(2 * SUBJECTS):
        subject, treated = number % SUBJECTS if paired else number, number >= SUBJECTS
        level = np.sqrt(0.5) * own[subject] + np.sqrt(0.2) * correlated()
        for age in range(rng.integers(2, 7)):
            values = level + np.sqrt(0.3) * correlated()
            values[0] += shift * treated
            values[rng.random(values.size) < 0.1] = np.nan
            rows.append([subject, "ab"[treated], age, *values])
    return pd.DataFrame(rows, columns=["subject", "group", "age", *MEASURES])


def outcome(seed, shift, paired):
    found = compare(
        table(seed, shift, paired), by="group", along="age", subject="subject", measures=MEASURES
    )
    groups, trends = ([d for d in found if d.kind == kind] for kind in ("groups", "trend"))
    return (
        groups[0].established,
        any(each.established for each in groups[bool(shift) :]),
        any(each.established for each in trends),
        groups[0].low < shift < groups[0].high,
    )


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("shift", [0, 3])
def test_differences_are_claimed_where_they_are(shift, paired):
    runs = Parallel(-1)(delayed(outcome)(seed, shift, paired) for seed in range(TABLES))
    found, false, false_trend, covered = np.mean(runs, axis=0)
    print(
        f"\nshift {shift}, paired {paired}: found {found:.1%}, another claimed {false:.1%}, "
        f"a trend claimed {false_trend:.1%}, covered {covered:.1%}"
    )
    assert false <= 0.08 and false_trend <= 0.08 and covered >= 0.9
    assert not shift or found > 0.5
