"""Text files and workbooks, as people really save them."""

import gzip

import numpy as np
import pandas as pd
import pytest
from readers.files import assert_same

from poise import read_spikes
from poise.core.errors import InputError
from poise.readers import read_column, read_recording


def lines(spikes, pattern="{0},{1}", scale=1):
    return [
        pattern.format(round(time * scale, 4), unit) for time, unit in zip(*spikes, strict=True)
    ]


def table(spikes, header="time_s,unit", pattern="{0},{1}", scale=1):
    return "\n".join([header, *lines(spikes, pattern, scale)]).lstrip("\n") + "\n"


def german(text):
    return text.replace(",", ";").replace(".", ",")


VARIANTS = {
    "clean": table,
    "semicolons and decimal commas": lambda s: german(table(s)),
    "tabs and decimal commas": lambda s: german(table(s)).replace(";", "\t"),
    "quoted decimal commas": lambda s: (
        table(s, pattern='"{0}";{1}').replace(".", ",").replace(";", ",")
    ),
    "spaces": lambda s: table(s, "Time (s)  Unit", "  {0}   {1}"),
    "padded": lambda s: table(s, "time_s , unit", " {0} , {1} "),
    "byte-order mark": lambda s: "\ufeff" + table(s),
    "CRLF": lambda s: table(s).replace("\n", "\r\n"),
    "CR": lambda s: table(s).replace("\n", "\r"),
    "title": lambda s: "Rat 4, day 21\nRate,20000\n\n" + table(s),
    "title and no header": lambda s: "Rat 4\n" + table(s, ""),
    "empty rows": lambda s: table(s).replace("1\n", "1\n\n,\n  \n"),
    "empty columns": lambda s: table(s, ",time_s,unit,,", ",{0},{1},,"),
    "letter case": lambda s: table(s, "TIME (S),NeuronID"),
    "unsorted": lambda s: "\n".join(["time_s,unit", *sorted(lines(s), key=lambda x: x[::-1])]),
    "swapped": lambda s: table(s, "channel,timestamp", "{1},{0}"),
    "milliseconds": lambda s: table(s, "Spike time [ms],Unit", scale=1000),
    "microseconds": lambda s: table(s, "t_µs,unit", scale=10**6),
    "unit in a second row": lambda s: table(s, "time,unit\nms,-", scale=1000),
    "no header": lambda s: table(s, ""),
    "no header, swapped": lambda s: table(s, "", "{1}\t{0}"),
    "NumPy's header": lambda s: table(s, "# time unit", "{0:.18e} {1:.18e}"),
    "comments": lambda s: table(s).replace("2\n", "2\n# a remark, with 3 words\n"),
    "amplitudes": lambda s: table(s, "amplitude,unit,time_s", "-0.5,{1},{0}"),
    "pandas's index": lambda s: pd.DataFrame({"t": s[0], "unit": s[1]}).to_csv(),
    "pandas's numbered columns": lambda s: pd.DataFrame({0: s[0], 1: s[1]}).to_csv(),
    "R's row names": lambda s: (
        '"t" "unit"\n' + "".join(f'"{n}" {x}\n' for n, x in enumerate(lines(s, "{0} {1}"), 1))
    ),
    "two lines": lambda s: "\n".join(",".join(map(str, row)) for row in s),
    "a column for each unit": lambda s: pd.DataFrame(
        {f"unit {u}": pd.Series(s[0][s[1] == u]) for u in range(1, 6)}
    ).to_csv(index=False, na_rep="NaN"),
    "a line for each unit": lambda s: "\n".join(
        ",".join(map(str, s[0][s[1] == u])) for u in range(1, 6)
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_spike_table_reads_the_same_however_it_was_saved(write, spikes, variant):
    assert_same(read_spikes(write(VARIANTS[variant](spikes))), spikes)


def test_gzip_and_workbooks_read_as_text_does(write, spikes, tmp_path):
    frame = pd.DataFrame({"Time (s)": spikes[0], "Unit": spikes[1]})
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.DataFrame({"remark": ["none"]}).to_excel(book, sheet_name="Notes", index=False)
        frame.to_excel(book, sheet_name="Spikes", startrow=3, startcol=1, index=False)
    for path in (tmp_path / "book.xlsx", write(gzip.compress(table(spikes).encode()), "A.CSV.GZ")):
        found = read_spikes(path)
        assert (found.times.tolist(), found.units.tolist()) == (
            spikes[0].tolist(),
            spikes[1].tolist(),
        )


def test_of_several_sheets_one_must_be_chosen(spikes, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        for name, count in (("Before", 20), ("After", 30)):
            pd.DataFrame({"time_s": spikes[0][:count]}).to_excel(book, sheet_name=name, index=False)
    with pytest.raises(InputError, match=r"'Before', 'After'.*--sheet"):
        read_spikes(tmp_path / "book.xlsx")
    assert read_spikes(tmp_path / "book.xlsx", sheet="after").times.size == 30


def test_one_column_with_decimal_commas_is_not_two_columns(write, spikes):
    found = read_spikes(write(german(table(spikes, "", "{0}"))))
    assert found.times.tolist() == spikes[0].tolist()


def test_a_line_of_whole_times_is_not_taken_for_a_header(write, spikes):
    text = "\n".join(
        ",".join(f"{t * 1e4:.0f}" for t in spikes[0][spikes[1] == u]) for u in (2, 1, 3, 4, 5)
    )
    assert read_spikes(write(text), sampling_rate=1e4).times == pytest.approx(spikes[0])


def test_units_on_channels_are_told_apart(write):
    found = read_spikes(write("channel,unit,time_s\n1,a,0.5\n2,a,0.7\n1,b,0.9\n"))
    assert found.units.tolist() == ["1/a", "2/a", "1/b"]


def test_a_unit_called_na_is_a_unit(write):
    assert read_spikes(write("time_s,unit\n0.5,NA\n0.7,null\n")).units.tolist() == ["NA", "null"]


def test_simultaneous_spikes_do_not_depend_on_the_order_of_rows(write):
    assert read_spikes(write("time_s,unit\n0.5,2\n0.5,1\n0.1,3\n")).units.tolist() == [3, 1, 2]


COUNTS = {
    "a bare column": lambda r: pd.Series(r.sum(0)).to_csv(index=False, header=False),
    "a bare line": lambda r: ",".join(map(str, r.sum(0))),
    "a named column": lambda r: pd.DataFrame({"Spike count": r.sum(0)}).to_csv(),
    "steps": lambda r: pd.DataFrame({"x": r.sum(0)}).to_csv(index_label="step"),
    "units in columns": lambda r: pd.DataFrame(r.T).add_prefix("unit_").to_csv(index=False),
    "numbered units in columns": lambda r: pd.DataFrame(r.T).to_csv(),
    "electrodes by number": lambda r: pd.DataFrame(r.T, columns=range(99, 87, -1)).to_csv(
        index_label="bin"
    ),
    "units in lines": lambda r: pd.DataFrame(r).to_csv(index=False, header=False),
    "numbered units in lines": lambda r: pd.DataFrame(r).to_csv(),
    "named units in lines": lambda r: pd.DataFrame(r).add_prefix("ch", axis=0).to_csv(header=False),
    "with their total": lambda r: (
        pd.DataFrame(r.T).add_prefix("ch").assign(total=r.sum(0)).to_csv()
    ),
}


@pytest.mark.parametrize("variant", COUNTS)
def test_counts_read_the_same_however_they_were_saved(write, raster, variant):
    assert (
        read_recording(write(COUNTS[variant](raster))).activity.tolist() == raster.sum(0).tolist()
    )


def test_the_times_of_bins_give_their_order_and_width(write, raster):
    frame = (
        pd.DataFrame(raster.T, np.arange(400) * 4.0).add_prefix("ch").sample(frac=1, random_state=0)
    )
    counts = read_recording(write(frame.to_csv(index_label="Time (ms)")))
    assert (counts.activity.tolist(), counts.bin_width) == (raster.sum(0).tolist(), 0.004)
    assert counts.counts(0.008).activity.tolist() == raster.sum(0).reshape(-1, 2).sum(1).tolist()
    with pytest.raises(InputError, match="whole multiple"):
        counts.counts(0.006)
    with pytest.raises(InputError, match="Every bin needs one row"):
        read_recording(write(frame.drop(40.0).to_csv(index_label="Time (ms)")))


@pytest.mark.parametrize(
    ("header", "pattern", "scale", "flag", "hints"),
    [
        ("time,unit", "{0:.0f},{1}", 10**4, "--sampling-rate", {"sampling_rate": 10**4}),
        ("sample,unit", "{0:.0f},{1}", 10**4, "--sampling-rate", {"sampling_rate": 10**4}),
        ("time,unit", "{0},{1}", 1000, "--time-unit", {"time_unit": "ms"}),
        ("Latency in ms\ntime,unit", "{0},{1}", 1, "--time-unit", {"time_unit": "s"}),
        ("time (0.1 ms),unit", "{0},{1}", 10**4, "--sampling-rate", {"sampling_rate": 10**4}),
        ("", "{0:.0f}", 10**6, "--kind", {"kind": "times", "time_unit": "us"}),
        ("start time,peak time", "{0},{0}", 1, "--column", {"column": "Peak Time"}),
        ("", "{0},{1},{1}", 1, "--unit-column", {"unit_column": 3}),
    ],
)
def test_an_ambiguous_file_names_the_flag_that_settles_it(
    write, spikes, header, pattern, scale, flag, hints
):
    path = write(table(spikes, header, pattern, scale))
    with pytest.raises(InputError, match=flag):
        read_recording(path)
    assert read_spikes(path, **hints).times == pytest.approx(spikes[0])


def test_a_rate_signal_is_not_taken_for_spike_times(write):
    signal = 50 + np.convolve(np.random.default_rng(0).normal(size=500), np.ones(20), "valid")
    path = write("\n".join(map(str, signal)))
    with pytest.raises(InputError, match="--kind"):
        read_recording(path)
    assert read_recording(path, kind="counts").activity.tolist() == signal.tolist()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "It is empty"),
        ("time,unit\n", "no column of numbers"),
        ("time_s,unit\n0.1,1\n\nNaN,2\n0.3,1\n", "Line 4 of column 'time_s' holds 'NaN'"),
        ("time_s,unit\nabc,1\n0.2,2\n0.3,1\n", "Line 2 of column 'time_s' holds 'abc'"),
        ("time_s,unit\n0.1,1\n,2\n0.3,1\n", "Line 3 of column 'time_s' holds nothing"),
        ("time_s,unit\n0.1,1\n-0.2,2\n0.3,1\n", "must not be negative"),
        ("time_s,unit\n0.1,1\n0.2,2\n0.3", "Line 4 .* cut short"),
        ("time_s,unit\n0,1,1\n0,2,2\n0,3,1\n", "Line 2 has more than the 2 cells"),
        ("time_ms,unit\nabc,a\n0.2,b\n0.3,a\n", "Line 2 of column 'time_ms' holds 'abc'"),
        ("time_ms\n#DIV/0!\n0.2\n0.3\n", "Line 2 of column 'time_ms' holds '#DIV/0!'"),
        ("time_s,count\n0.1,1\n0.2,0\n0.3,2\nall,3\n", "Line 5 .* each bin needs its time"),
        ("count\n1\nNaN\n0\n2\n", "Line 3"),
        ("count\n1\n-1\n0\n2\n", "must not be negative"),
        (
            "session,time_s\n" + "".join(f"{n % 2},0.{n}7\n" for n in range(30)),
            "overlap.*--trial-column 1",
        ),
        ("time_s,unit\n0.1,1\n".encode("utf-16"), "not UTF-8"),
        ("time (µs),unit\n0.1,1\n0.4,1\n".encode("latin-1"), "--time-unit"),
    ],
)
def test_a_broken_table_is_refused_with_the_place_and_the_cause(write, content, message):
    with pytest.raises(InputError, match=rf"recording\.csv: .*{message}"):
        read_recording(write(content))


def test_a_flag_may_not_contradict_the_header(write, spikes):
    with pytest.raises(InputError, match="says that times are in s, and the flag says ms"):
        read_spikes(write(table(spikes)), time_unit="ms")


@pytest.mark.parametrize(
    ("content", "hints", "expected"),
    [
        ("a\tb\n1,234\t2\n5\t3\n", {"column": "a", "decimal": "point"}, [1234, 5]),
        ("a\tb\n1,234\t2\n5\t3\n", {"column": "a", "decimal": "comma"}, [1.234, 5]),
        ("a;b\n1.234,5;2\n5;3\n", {"column": "a"}, [1234.5, 5]),
        ('city,people\nA,"1,234,567"\nB,"2,000"\n', {}, [1234567, 2000]),
        ("people\n1,234,567\n2,000\n17\n", {}, [1234567, 2000, 17]),
        ("name;size\nA;1\u202f234,5\nB;2\nTotal;1236,5\n", {}, [1234.5, 2]),
        ("a,b\n1,2\n3,\n4,\n", {"column": "b"}, [2]),
        ("12,5\n3,25\n", {"decimal": "comma"}, [12.5, 3.25]),
        ("12,5\n3,25\n", {"decimal": "point", "column": 2}, [5, 25]),
    ],
)
def test_commas_in_numbers_are_read_as_the_file_or_the_flag_says(write, content, hints, expected):
    assert read_column(write(content), **hints)[0].tolist() == expected
    if hints.get("decimal"):
        with pytest.raises(InputError, match="--decimal"):
            read_column(write(content), column=1)


AXION = """Investigator,,Time (s),Electrode,Amplitude(mV)
Experiment ID,"7,8",0.01,B10_11,0.05
Description,"old, 3 weeks",0.02,B2_12,0.04
   Sampling Frequency,12.5 kHz,0.03,B2_11,0.03
,,0.05,B2_12,0.04
   Threshold,6,,,

Well Information
Well,A1,A2,A3,B2,B10,C1
Concentration,1,2,3,4,5,6
"""


def test_each_well_of_an_axion_plate_is_its_own_network(write):
    wells = read_spikes(write(AXION)).wells()
    assert list(wells) == ["B2", "B10"]
    assert wells["B2"].units.tolist() == ["B2_12", "B2_11", "B2_12"]
    assert read_spikes(write(AXION), well="b10").times.tolist() == [0.01]
    with pytest.raises(InputError, match="Its wells: B2, B10"):
        read_spikes(write(AXION), well="A1")


def test_a_column_of_wells_makes_a_plate(write):
    wells = read_spikes(write("well,channel,time_s\nA1,1,0.1\nA2,1,0.2\nA1,2,0.4\n")).wells()
    assert {name: well.times.tolist() for name, well in wells.items()} == {
        "A1": [0.1, 0.4],
        "A2": [0.2],
    }


@pytest.mark.parametrize("pattern", ["{0} ms,{1}", "{0} ms {1}", "{0} ms"])
def test_a_unit_in_the_cells_is_not_taken_for_a_column(spikes, tmp_path, pattern):
    (tmp_path / "spikes.csv").write_text(table(spikes, "time,unit", pattern))
    with pytest.raises(InputError, match=r"as in 'time \(ms\)'"):
        read_spikes(tmp_path / "spikes.csv")
