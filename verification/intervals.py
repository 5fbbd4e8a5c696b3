import numpy as np


def assert_covers(name, intervals, truth):
    """95% intervals hold the truth in 90 to 98% of runs."""
    low, high = np.array(intervals).T
    share = np.mean((low <= truth) & (truth <= high))
    print(f"\n{name}: {share:.1%} of {len(intervals)} intervals hold {truth:.4g}")
    assert 0.90 <= share <= 0.98
