import numpy as np
import pytest

import poise
from poise import Raster
from poise.readers import read_recording
from poise.readers.containers.text import parse_table
from poise.readers.hints import Hints
from poise.readers.inference.tables import RECOGNISERS, Survey


@pytest.mark.parametrize("recogniser", RECOGNISERS, ids=lambda each: each.read.__name__)
def test_each_recogniser_is_the_first_to_take_its_own_example(recogniser):
    table = parse_table(recogniser.example.replace(" / ", "\n").encode(), None, None)
    survey = Survey(table, Hints(**recogniser.example_hints))
    assert next(each for each in RECOGNISERS if each.read(survey) is not None) is recogniser


def test_a_raster_keeps_its_units_and_its_clock(write):
    found = read_recording(write("time (s),a,b,all\n5.2,1,1,2\n5.0,1,0,1\n5.1,0,2,2\n"))
    assert isinstance(found, Raster) and found.unit_names.tolist() == ["a", "b"]
    assert found.values.tolist() == [[1, 0, 1], [0, 2, 1]]
    np.testing.assert_allclose(found.intervals, [(5, 5.3)])


def test_nameless_amplitudes_are_not_taken_for_units(tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "a.csv"
    times = np.sort(rng.uniform(0, 300, 20_000))

    def read(second, **hints):
        np.savetxt(path, np.column_stack([times, second]), ["%.5f", "%d"], ",")
        return poise.read_spikes(path, **hints)

    for amplitudes in (rng.normal(80, 12, times.size), 30 + rng.exponential(20, times.size)):
        with pytest.raises(ValueError, match="spread as amplitudes"):
            read(amplitudes)
    assert read(amplitudes, unit_column=2).unit_names.size > 60
    for rates in (np.ones(60), rng.lognormal(size=60)):
        assert read(101 + rng.choice(60, times.size, p=rates / rates.sum())).unit_names.size == 60
