import pickle
import re
import subprocess
import sys
import warnings
from pathlib import Path

import boxnest
import geopandas
import pandas as pd
import polars
import pyarrow
import pytest
import shapely

EXAMPLES = Path(__file__).parents[2] / "examples"


def test_records_go_into_a_data_frame():
    report = boxnest.scan(EXAMPLES / "instances.json")
    assert (report.total, report.outside, report.edges["max_x"], report.ok) == (4, 2, 1, False)
    assert pd.DataFrame(report.records)[["id", "image"]].values.tolist() == [
        ["2", "street.jpg"],
        ["3", "field.jpg"],
    ]
    assert (
        len(
            boxnest.scan(
                [EXAMPLES / "zones.csv"] * 2, outer=boxnest.Tile(0, 0, 0), records="all"
            ).records
        )
        == 12
    )


def test_filter(tmp_path):
    report = boxnest.filter(EXAMPLES / "instances.json", tmp_path / "a.json", clip=True)
    assert (report.kept, report.clipped, report.dropped) == (2, 2, 0)
    assert boxnest.scan(tmp_path / "a.json").ok
    with pytest.raises(ValueError, match="overwrite"):
        boxnest.filter(tmp_path / "a.json", tmp_path / "a.json")


def test_errors_speak_python(tmp_path):
    with pytest.raises(FileNotFoundError, match="nowhere.csv"):
        boxnest.scan(tmp_path / "nowhere.csv")
    with pytest.raises(ValueError, match="outer="):
        boxnest.scan(EXAMPLES / "zones.csv")
    with pytest.raises(TypeError, match="tolerence"):
        boxnest.scan(EXAMPLES / "instances.json", tolerence=1)
    (tmp_path / "cut.xml").write_text("<annotation><object>")
    with pytest.warns(UserWarning, match="cut.xml"):
        report = boxnest.scan([tmp_path, EXAMPLES / "letter.hocr"])
    assert (report.contained, len(report.unreadable), report.ok) == (3, 1, False)


def test_every_flag_is_a_typed_keyword():
    with pytest.raises(TypeError) as error:
        boxnest.scan("a.csv", unknown=1)
    flags = str(error.value).split("expected ")[-1].split(", ")
    assert set(flags) == set(boxnest._files.Options.__annotations__)


def test_advice_names_keywords_and_leaves_the_users_text_alone(tmp_path):
    (tmp_path / "a.csv").write_text('"a --b,c",y\n1,1\n')
    with pytest.raises(ValueError, match='"a --b,c".* with columns=A,B,C,D'):
        boxnest.scan(tmp_path / "a.csv", outer=(0, 0, 2, 2))
    assert boxnest.scan(tmp_path / "a.csv", outer=(0, 0, 2, 2), columns=["a --b,c", "y"]).ok


def test_the_console_script():
    command = [Path(sys.executable).with_name("boxnest"), "scan", EXAMPLES / "instances.json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1 and done.stdout.startswith("2 of 4 records")


def test_the_report_says_how_files_were_read():
    report = boxnest.scan(EXAMPLES / "dataset")
    assert (report.read_as[0]["format"], report.read_as[0]["files"]) == ("yolo", 2)
    assert report.passed_over == 3 and "as centre and size" in repr(report)
    assert boxnest.scan(EXAMPLES / "dataset", exclude=["val/"]).files == 1


def test_data_in_the_wrong_place_says_what_to_call():
    with pytest.raises(TypeError, match="boxnest.contains"):
        boxnest.scan(pd.DataFrame({"x": [1], "y": [1]}))
    with pytest.raises(TypeError, match="collect"):
        boxnest.contains((0, 0, 1, 1), polars.LazyFrame({"x": [1], "y": [1]}))


def test_join_refuses_geometries_that_mean_something_else():
    squares = geopandas.GeoSeries([shapely.box(0, 0, 9, 9)], crs=4326)
    with pytest.raises(ValueError, match="not an axis-aligned rectangle"):
        boxnest.join(geopandas.GeoSeries([shapely.Point(0, 0).buffer(9)], crs=4326), squares)
    with pytest.raises(boxnest.Doubt, match="to_crs"):
        boxnest.join(squares.to_frame("geometry"), squares.to_crs(3857))
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        boxnest.join(squares, squares.set_crs("OGC:CRS84", allow_override=True))


@pytest.mark.parametrize("records", ["all", "none"])
def test_each_column_of_the_table_has_one_type(tmp_path, records):
    (tmp_path / "a.csv").write_text("x,y,n\n1,1,7\n20.5,1,\nbad,1,8\n")
    report = boxnest.scan(tmp_path / "a.csv", outer=(0, 0, 9, 9), records=records, carry=["n"])
    for table in report.table(), pickle.loads(pickle.dumps(report)).table():
        types = polars.DataFrame(table).schema
        assert (types["image"], types["page"], types["inner_min_x"]) == tuple(
            kind() for kind in (polars.String, polars.Int64, polars.Float64)
        )
        assert pyarrow.table(table).num_rows == len(pd.DataFrame(table)) == len(report.records)
    if records == "all":
        assert report.table()["n"] == ["7", "", "8"] and report.disjoint == 1
        assert polars.DataFrame(report.records)["inner"][1].to_list() == [20.5, 1, 20.5, 1]


def test_join_on_keys():
    cells = pd.DataFrame({"page": [1, 2, 2], "x1": 0, "y1": 0, "x2": 9, "y2": 9})
    words = polars.DataFrame({"page": [2, 3, 1], "x": [1, 1, 1], "y": [1, 1, 1]})
    for on in "page", (["a", "b", "b"], ["b", None, "a"]):
        assert [side.tolist() for side in boxnest.join(cells, words, on=on)] == [
            [1, 2, 0],
            [0, 0, 2],
        ]
    with pytest.raises(ValueError, match="'day'.*'page'"):
        boxnest.join(cells, words, on="day")


def flags_of(command):
    text = subprocess.check_output([sys.executable, "-m", "boxnest", command, "--help"], text=True)
    return {name.replace("-", "_") for name in re.findall(r"^ +(?:-\w, )?--([a-z-]+)", text, re.M)}


def test_each_flag_that_scan_and_join_share_is_a_keyword():
    about_printing = {"help", "json", "csv", "quiet"}
    shared = flags_of("scan") & flags_of("filter") & flags_of("join") - about_printing
    with pytest.raises(TypeError, match="expected") as refusal:
        boxnest.scan(EXAMPLES / "instances.json", unheard_of=1)
    accepted = set(str(refusal.value).split("; expected ")[1].split(", "))
    assert len(shared) > 20
    assert shared <= accepted == set(boxnest._files.Options.__annotations__)
