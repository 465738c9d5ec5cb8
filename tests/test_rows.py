"""Data sets with a row for each image, and a list of boxes in it."""

import json
import random
from pathlib import Path

import boxnest
import datasets
import numpy as np
import pandas
import polars
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

BOXES = [[[1, 2, 30, 20], [50, 10, 30, 20], [90, 10, 5, 5]], [], [[4, 4, 8, 8]]]
REPAIRED = [[[1, 2, 30, 20], [50, 10, 14, 20]], [], [[4, 4, 8, 8]]]


def objects(boxes):
    return {
        "bbox": boxes,
        "category": [nth % 2 for nth in range(len(boxes))],
        "area": [box[2] * box[3] for box in boxes],
    }


@pytest.fixture
def data_set(run):
    Path("set/train").mkdir(parents=True)
    names = [f"{nth}.png" for nth in range(3)]
    for name in names:
        Image.new("RGB", (64, 48), name.encode()[0]).save(f"set/train/{name}")
    rows = [{"file_name": it, "objects": objects(b)} for it, b in zip(names, BOXES, strict=True)]
    Path("set/train/metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    lists = {
        "bbox": datasets.List(datasets.List(datasets.Value("float32"), length=4)),
        "category": datasets.List(datasets.ClassLabel(names=["cat", "dog"])),
        "area": datasets.List(datasets.Value("int64")),
    }
    columns = {
        "image": [{"bytes": Path(f"set/train/{it}").read_bytes(), "path": it} for it in names],
        "objects": [row["objects"] for row in rows],
    }
    features = datasets.Features({"image": datasets.Image(), "objects": lists})
    return datasets.Dataset.from_dict(columns, features)


def test_a_repaired_data_set_loads_again(run, data_set):
    data_set.to_parquet("train.parquet")
    run("scan", "train.parquet", status=1)
    run("filter", "train.parquet", "--clip", "-o", "repaired.parquet")
    run("scan", "repaired.parquet")
    parquet = datasets.load_dataset("parquet", data_files="repaired.parquet", cache_dir="cache")
    assert parquet["train"].features == data_set.features
    assert pq.read_table("repaired.parquet")["image"] == pq.read_table("train.parquet")["image"]

    metadata = Path("set/train/metadata.jsonl")
    run("filter", metadata, "--images", "set", "--clip", "-o", "metadata.jsonl")
    Path("metadata.jsonl").replace(metadata)
    folder = datasets.load_dataset("imagefolder", data_dir="set", cache_dir="cache")
    for loaded in parquet, folder:
        assert [row["objects"] for row in loaded["train"]] == [objects(it) for it in REPAIRED]
        assert loaded["train"][0]["image"].size == (64, 48)


def test_a_table_in_memory_is_read_as_its_file(run, data_set):
    table = data_set.with_format("arrow")[:]
    tables = [lambda: data_set, lambda: table, table.to_reader, table.to_pandas]
    for make in [*tables, lambda: polars.from_arrow(table)]:
        assert (boxnest.scan(make()).outside, boxnest.scan(make()).total) == (2, 4)
        assert boxnest.contains((0, 0, 64, 48), make()).tolist() == [True, False, False, True]


def random_rows(rng):
    rows = []
    for number in range(rng.randint(5, 40)):
        count = number % 5
        corners = [(rng.uniform(-20, 110), rng.uniform(-20, 90)) for _ in range(count)]
        boxes = [[x, y, x + rng.uniform(1, 30), y + rng.uniform(1, 30)] for x, y in corners]
        words = [f'w"{number},{nth}' for nth in range(count)]
        rows.append({"page": number, "width": 100, "height": 80, "bboxes": boxes, "words": words})
    return rows


def as_structs(row):
    items = zip(row.pop("bboxes"), row.pop("words"), strict=True)
    return {**row, "objects": [{"bbox": box, "word": word} for box, word in items]}


def as_lists(row):
    if "objects" not in row:
        return row
    items = row.pop("objects")
    return {**row, "bboxes": [it["bbox"] for it in items], "words": [it["word"] for it in items]}


def save(rows, path):
    if path.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=7)
    elif path.endswith("csv"):
        cells = [{name: json.dumps(cell) for name, cell in row.items()} for row in rows]
        pandas.DataFrame(cells).to_csv(path, index=False)
    elif path.endswith("jsonl"):
        Path(path).write_text("".join(json.dumps(row) + "\n" for row in rows))
    else:
        Path(path).write_text(json.dumps(rows, indent=1))


def load(path):
    if path.endswith("parquet"):
        rows = pq.read_table(path).to_pylist()
    elif path.endswith("csv"):
        rows = pandas.read_csv(path, dtype=str).map(json.loads).to_dict("records")
    elif path.endswith("jsonl"):
        rows = [json.loads(line) for line in Path(path).read_text().splitlines()]
    else:
        rows = json.loads(Path(path).read_text())
    return [as_lists(row) for row in rows]


def only(rows, is_kept):
    def of_row(row):
        kept = [nth for nth, box in enumerate(row["bboxes"]) if is_kept(box)]
        return {**row, **{name: [row[name][nth] for nth in kept] for name in ("bboxes", "words")}}

    return [of_row(row) for row in rows]


def is_inside(box):
    return min(box) >= 0 and box[2] <= 100 and box[3] <= 80


@pytest.mark.parametrize("ending", ["jsonl", "json", "csv", "parquet"])
@pytest.mark.parametrize("shape", [dict, as_structs])
def test_every_box_is_found_and_goes_with_its_word(run, ending, shape):
    for seed in range(4):
        rows = random_rows(random.Random(seed))
        save([shape(dict(row)) for row in rows], f"a.{ending}")
        words = [f"a.{ending}", "--box-format", "xyxy", "--no-exif"]
        found = run("scan", *words, "--json", "--carry", "page", status=(0, 1)).lines()[:-1]
        assert [(it["row"], it["item"], it["fields"]["page"]) for it in found] == [
            (row["page"] + 1, nth + 1, str(row["page"]))
            for row in rows
            for nth, box in enumerate(row["bboxes"])
            if not is_inside(box)
        ]
        run("filter", *words, "-o", f"b.{ending}", "--rejects", f"c.{ending}")
        assert load(f"b.{ending}") == only(rows, is_inside)
        rejects = only(rows, lambda box: not is_inside(box))
        assert load(f"c.{ending}") == [row for row in rejects if row["bboxes"]]
        run("filter", *words, "--clip", "-o", f"d.{ending}")
        run("scan", f"d.{ending}", "--box-format", "xyxy")
        assert all(len(row["words"]) == len(row["bboxes"]) for row in load(f"d.{ending}"))


@pytest.mark.parametrize("kind", ["float32", "float64", "int32"])
@pytest.mark.parametrize("box_format", ["xyxy", "xywh", "cxcywh", "yxyx"])
def test_what_is_cut_in_parquet_passes_in_its_own_type(run, kind, box_format):
    numbers = np.random.default_rng(1).uniform(0, 60, (200, 4))
    numbers[:, 2:] += 61 if box_format in ("xyxy", "yxyx") else 1
    pandas.DataFrame(numbers.astype(kind), columns=list("abcd")).to_parquet("a.parquet")
    words = ["--columns", "a,b,c,d", "--box-format", box_format, "--outer", "10.3,0.7,70.1,66.6"]
    [summary] = run("filter", "a.parquet", *words, "--clip", "-o", "b.parquet", "--json").lines()
    assert summary["clipped"] > 20
    run("scan", "b.parquet", *words)
    assert set(pandas.read_parquet("b.parquet").dtypes.astype(str)) == {kind}


@pytest.mark.parametrize(
    "late",
    [
        {"bboxes": [[1, 1, 2, 2]], "words": ["a"], "faces": [{"bbox": [1, 1, 200, 2]}]},
        {"bboxes": [[1, 1, 2, 2]], "words": ["a"], "bbox": [1, 1, 200, 2]},
        {"bboxes": {"x": 1, "y": 1, "w": 200, "h": 2}},
        {"bboxes": "1 1 200 2"},
        {"bboxes": [{"bbox": [1, 1, 2, 2], "parts": [{"bbox": [1, 1, 200, 2]}]}]},
    ],
)
def test_a_box_that_is_planted_in_a_late_row_never_passes(run, late):
    rows = [{"bboxes": [[1, 1, 2, 2]] * (n % 3), "words": ["a"] * (n % 3)} for n in range(1500)]
    save(rows, "a.jsonl")
    run("scan", "a.jsonl", "--outer", "0,0,9,9")
    save([*rows, late], "a.jsonl")
    run("scan", "a.jsonl", "--outer", "0,0,9,9", status=2)


def test_a_list_that_stops_running_beside_the_boxes_stops_filter(run):
    rows = [{"bboxes": [[1, 1, 2, 2]] * (n % 3), "words": ["a"] * (n % 3)} for n in range(1500)]
    rows.append({"bboxes": [[1, 1, 20, 2], [1, 1, 2, 2]], "words": ["a"]})
    for ending in "jsonl", "parquet":
        save(rows, f"a.{ending}")
        words = ["filter", f"a.{ending}", "--outer", "0,0,9,9", "-o", f"b.{ending}"]
        assert "--beside" in run(*words, status=2).stderr
        run(*words, "--beside", "none")


def test_filter_against_parents(run):
    words = [{"box": [1, 1, 20, 8]}, {"box": [1, 1, 4, 8]}]
    Path("a.json").write_text(json.dumps({"lines": [{"box": [1, 1, 8, 8], "words": words}]}))
    done = run("filter", "a.json", "--against", "parent")
    assert json.loads(done.stdout)["lines"][0]["words"] == words[1:]


def test_several_keys_and_the_fields_of_outers(run):
    columns = ["book", "page", "x1", "y1", "x2", "y2"]
    outers = pandas.DataFrame([["a", 1, 0, 0, 9, 9], ["a", 2, 0, 0, 9, 9]], columns=columns)
    inners = pandas.DataFrame([["b", 2, 1, 1, 2, 2], ["a", 2, 1, 1, 2, 2]], columns=columns)
    assert [it.tolist() for it in boxnest.join(outers, inners, on=["book", "page"])] == [[1], [1]]
    outers.to_csv("o.csv", index=False)
    inners.to_csv("a.csv", index=False)
    report = boxnest.scan(
        "a.csv", outers="o.csv", on=["book", "page"], outer_carry="page", records="all"
    )
    assert report.table()["outer_page"] == ["", "2"]


def test_four_corners_stand_as_their_envelope():
    corners = np.array([[[5, 1], [9, 5], [5, 9], [1, 5]], [[5, 1], [11, 5], [5, 9], [1, 5]]])
    for boxes in corners, corners.reshape(2, 8):
        assert boxnest.contains((0, 0, 10, 10), boxes).tolist() == [True, False]
        with pytest.raises(ValueError, match="rectangle"):
            boxnest.Index(boxes)


@pytest.mark.parametrize("title", ["", "sep=,\n", "Labels of May,,,\n\n", "# from: a, b\n"])
def test_a_table_with_lists_may_have_a_title(run, title):
    rows = 'image,width,height,boxes\na.jpg,9,9,null\nb.jpg,9,9,"[[1,1,2,2],[1,1,20,2]]"\n'
    Path("a.csv").write_text(title + rows)
    kept = run("filter", "a.csv", "--box-format", "xyxy").stdout
    assert kept == title + rows.replace(",[1,1,20,2]", "")


@pytest.mark.parametrize("has_index", [True, False])
def test_a_large_row_group_is_repaired_like_small_ones(run, has_index):
    rows = []
    for number in range(20_000):
        boxes = [[nth, 1.0, 95.0 + (number + nth) % 7, 9.0] for nth in range(number % 3)]
        words = [f"{number}-{nth}" for nth in range(len(boxes))]
        rows.append({"page": number, "width": 100, "height": 80, "bboxes": boxes, "words": words})
    table = pa.Table.from_pylist(rows)
    pq.write_table(table, "a.parquet", write_page_index=has_index, data_page_size=20_000)

    outside = [
        (it["row"], it["item"]) for it in run("scan", "a.parquet", "--json", status=1).lines()[:-1]
    ]
    assert outside == [
        (row["page"] + 1, nth + 1)
        for row in rows
        for nth, box in enumerate(row["bboxes"])
        if not is_inside(box)
    ]
    run("filter", "a.parquet", "-o", "kept.parquet")
    assert load("kept.parquet") == only(rows, is_inside)
    run("filter", "a.parquet", "--clip", "-o", "cut.parquet")
    for row in rows:
        row["bboxes"] = [[min(bound, 100) for bound in box] for box in row["bboxes"]]
    assert load("cut.parquet") == rows


def test_a_word_in_a_cell_keeps_its_quotes(run):
    words = ['say "hi" \\ "', '"b"', "c"]
    rows = [
        {"width": 9, "height": 9, "boxes": [{"bbox": [1, 1, 20, 2], "word": it} for it in words]}
    ]
    save(rows, "a.csv")
    done = run("scan", "a.csv", "--id", "word", "--json", status=1)
    assert [line["id"] for line in done.lines()[:-1]] == words


def random_page(rng):
    size = rng.choice([50, 100])
    corners = [(rng.randint(0, 90), rng.randint(0, 90)) for _ in range(rng.randrange(4))]
    words = [([x, y, x + 9, y + 9], f"w{x}") for x, y in corners]
    return size, None if rng.random() < 0.1 else words


def page_of_structs(size, words):
    words = words and [{"bbox": box, "text": text} for box, text in words]
    return {"width": size, "height": size, "words": words}


def page_of_lists(size, words):
    boxes, texts = (words and [word[nth] for word in words] for nth in range(2))
    return {"width": size, "height": size, "bboxes": boxes, "texts": texts}


def page_of_named_bounds(size, words):
    names = ["x0", "y0", "x1", "y1", "text"]
    words = words and [dict(zip(names, [*box, text], strict=True)) for box, text in words]
    return {"width": size, "height": size, "words": words}


@pytest.mark.parametrize("ending", ["parquet", "jsonl"])
@pytest.mark.parametrize("spell", [page_of_structs, page_of_lists, page_of_named_bounds])
def test_boxes_in_lists_within_lists_are_checked_in_their_own_page(run, ending, spell):
    rng = random.Random(1)
    books = [[random_page(rng) for _ in range(rng.randrange(4))] for _ in range(60)]

    def rows(change):
        def page(size, words):
            return spell(size, words and [it for word in words if (it := change(size, *word))])

        return [
            {"book": nth, "pages": [page(*it) for it in book]} for nth, book in enumerate(books)
        ]

    def written(*flags):
        run("filter", f"a.{ending}", "--box-format", "xyxy", *flags, "-o", f"b.{ending}")
        return load(f"b.{ending}")

    def cut(size, box, text):
        return max(box[:2]) < size and ([min(bound, size) for bound in box], text)

    save(rows(lambda size, *word: word), f"a.{ending}")
    assert written() == rows(lambda size, box, text: max(box) <= size and (box, text))
    assert written("--clip") == rows(cut)


def test_boxes_within_boxes_are_never_passed_over_in_parquet(run):
    words = [{"x0": 1, "y0": 1, "x1": 20, "y1": 2}]
    save(
        [{"width": 9, "height": 9, "lines": [{"bbox": [1, 1, 3, 3], "words": words}]}], "a.parquet"
    )
    assert "--key lines.words" in run("scan", "a.parquet", "--box-format", "xyxy", status=2).stderr
    run("scan", "a.parquet", "--key", "lines.words", status=1)


def test_inner_lists_that_are_even_only_in_sum_are_not_shortened(run):
    def page(boxes, texts):
        return {"width": 9, "height": 9, "bboxes": boxes, "texts": texts}

    inside = [1, 1, 2, 2]
    rows = [{"pages": [page([inside] * (nth % 3), ["a"] * (nth % 3))]} for nth in range(1001)]
    rows.append({"pages": [page([inside, [1, 1, 20, 2]], ["a"]), page([inside], ["b", "c"])]})
    save(rows, "a.parquet")
    done = run("filter", "a.parquet", "--box-format", "xyxy", "-o", "b.parquet", status=2)
    assert "texts" in done.stderr
    assert not Path("b.parquet").exists()
