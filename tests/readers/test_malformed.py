"""Whatever a file holds, a reader gives a sound result or names what is wrong."""

import gzip
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from scipy.io import savemat

from poise import Signal
from poise.core.errors import InputError
from poise.readers import Spikes, read_column, read_recording
from poise.readers.matrices import read_matrix

CELLS = st.sampled_from(
    [
        *("", "", "0", "1", "2", "3", "17", "0.5", "1.25", "2,5", "1,000", "-1", "1e999", "NaN"),
        *(
            "time",
            "t (ms)",
            "unit",
            "count",
            "well",
            "trial",
            "step",
            "A1_11",
            '"',
            "µ",
            "#",
            "True",
        ),
    ]
)
HINTS = st.sampled_from(
    [
        {},
        {"kind": "times"},
        {"kind": "counts"},
        {"kind": "signal", "sampling_rate": 10},
        {"column": 2},
        {"time_axis": "columns"},
        {"time_unit": "s"},
    ]
)
in_one_folder = settings(
    max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture]
)


def check(path, hints):
    """Returns the errors that the readers did not raise themselves, but put down to damage."""
    unforeseen = []
    for read, options in ((read_recording, hints), (read_column, {})):
        try:
            found = read(path, **options)
        except InputError as error:
            unforeseen += [error.__cause__] if error.__cause__ else []
            continue
        if isinstance(found, Signal):
            assert np.isfinite(found.values).all()
            continue
        if read is read_column:
            numbers = found.values
        else:
            numbers = found.times if isinstance(found, Spikes) else found.activity
        assert np.isfinite(numbers).all()
        assert (numbers >= 0).all()
    return unforeseen


@in_one_folder
@given(st.lists(st.lists(CELLS, max_size=4), max_size=8), st.sampled_from(",;\t "), HINTS)
def test_any_table_is_read_or_refused_for_a_reason(write, rows, separator, hints):
    assert check(write("\n".join(separator.join(row) for row in rows)), hints) == []


def _saved(save):
    file = io.BytesIO()
    save(file, {"times": np.arange(50) ** 1.5, "units": np.arange(50) % 3})
    return file.getvalue()


FILES = {
    "a.csv.gz": _saved(
        lambda file, x: file.write(gzip.compress(pd.DataFrame(x).to_csv().encode(), mtime=0))
    ),
    "a.xlsx": _saved(lambda file, x: pd.DataFrame(x).to_excel(file)),
    "a.npy": _saved(lambda file, x: np.save(file, x["times"])),
    "a.npz": _saved(lambda file, x: np.savez(file, **x)),
    "a.mat": _saved(lambda file, x: savemat(file, x, do_compression=True)),
}


@in_one_folder
@given(st.sampled_from(list(FILES)), st.floats(0, 1), st.binary(max_size=6))
def test_damaged_bytes_give_an_input_error_or_a_sound_result(write, name, where, damage):
    content = FILES[name]
    place = int(where * len(content))
    check(write(content[:place] + damage + content[place + len(damage) :], name), {})


@pytest.mark.parametrize("name", [*FILES, "a.h5", "a.nwb"])
def test_a_file_that_is_cut_short_is_refused(write, name):
    content = FILES.get(name, b"\x89HDF\r\n\x1a\n" + bytes(200))
    with pytest.raises(InputError, match=f"{name}: It is damaged, cut short"):
        read_recording(write(content[: len(content) * 2 // 3], name))


@pytest.mark.parametrize("name", ["a.csv.gz", "a.npz", "a.mat"])
def test_a_bug_in_a_reader_is_not_put_down_to_the_file(write, monkeypatch, name):
    monkeypatch.setattr("poise.readers.containers.table.Column.numbers", lambda *_, **__: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        read_recording(write(FILES[name], name))


@pytest.mark.parametrize("as_cell", [np.ndarray.tolist, np.asarray, list])
@pytest.mark.parametrize("beside", [{"unit": ["a", "b"]}, {"n_spikes": [150, 150]}, {}])
def test_lists_in_cells_are_refused_with_a_remedy_that_works(write, spikes, as_cell, beside):
    frame = pd.DataFrame({**beside, "spike_times": [*map(as_cell, spikes[0].reshape(2, -1))]})
    with pytest.raises(InputError, match=r"'spike_times' holds a whole list.*explode"):
        read_recording(write(frame.to_csv(index=False)))
    if "unit" in beside:
        assert read_recording(write(frame.explode("spike_times").to_csv())).times.size == 300


@pytest.mark.parametrize(
    "text",
    [
        "time\n{0}1\n{0}2\n{0}4\n",
        "datetime,unit\n{0}1,1\n{0}2,2\n{0}4,1\n",
        "timestamp,count\n{0}1,1\n{0}2,2\n{0}3,1\n",
        "{0}1,1\n{0}2,2\n{0}4,1\n",
    ],
)
def test_dates_as_times_are_refused_with_a_remedy(write, text):
    with pytest.raises(InputError, match=r"2024-01-02.*Dates .* not read.*total_seconds"):
        read_recording(write(text.format("2024-01-02T10:00:00.")))


def test_dates_and_lists_beside_the_times_do_no_harm(write, spikes):
    frame = pd.DataFrame({"date": "2024-01-02", "time": spikes[0], "shape": [[1.5, 2.0]] * 300})
    for text in (frame.to_csv(), "channels,[1, 2]\n" + frame["time"].to_csv()):
        assert read_recording(write(text)).times == pytest.approx(spikes[0])


def test_a_typeset_minus_is_a_minus(write):
    text = "time (s),Fz\n0,−0.5\n0.01,1e−2\n0.02,−2\n"
    assert read_recording(write(text)).values[0] == pytest.approx([-0.5, 0.01, -2])


@pytest.mark.parametrize(("header", "named"), [(",a,b,c,type", "'type'"), (",0,1,2,type", "5")])
def test_a_matrix_with_a_further_column_of_text_is_refused_by_that_column(write, header, named):
    rows = "".join(f"\n{row},0.5,0.2,0.1,{kind}" for row, kind in enumerate("EEI"))
    with pytest.raises(InputError, match=f"column {named} holds text"):
        read_matrix(write(header + rows))
