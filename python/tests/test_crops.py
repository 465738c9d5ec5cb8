"""Windows, crops, and the detections that tiled inference drops."""

import boxnest
import numpy as np
import pandas
import pytest

WINDOW = (100.1, 50, 400.7, 300)


def random_boxes(count, seed=1):
    rng = np.random.default_rng(seed)
    origins = rng.uniform(0, 450, (count, 2))
    return np.hstack([origins, origins + rng.uniform(2, 120, (count, 2))])


def spelt(corners, box_format):
    low, high = corners[:, :2], corners[:, 2:]
    halves = {
        "xyxy": [low, high],
        "xywh": [low, high - low],
        "cxcywh": [(low + high) / 2, high - low],
    }
    return np.hstack(halves[box_format])


@pytest.mark.parametrize("count", [0, 20, 9000])
@pytest.mark.parametrize("box_format", ["xyxy", "xywh", "cxcywh"])
def test_crop_is_clip_drop_and_shift(count, box_format):
    corners = random_boxes(count)
    cut = corners.clip(WINDOW[:2] * 2, WINDOW[2:] * 2)
    sizes = cut[:, 2:] - cut[:, :2]
    shares = sizes.prod(axis=1) / (corners[:, 2:] - corners[:, :2]).prod(axis=1)
    wanted = np.flatnonzero((shares >= 0.25) & (sizes > 5).all(axis=1))
    rule = {"min_inside": "25%", "min_size": 5, "box_format": box_format}
    for given in spelt(corners, box_format), spelt(corners, box_format).tolist():
        boxes, kept = boxnest.crop(WINDOW, given, **rule)
        assert kept.tolist() == wanted.tolist()
        assert np.allclose(boxes, spelt(cut[wanted] - WINDOW[:2] * 2, box_format))


@pytest.mark.parametrize("kind", ["float32", "float64", "int64", "int32", "uint16"])
@pytest.mark.parametrize("box_format", ["xyxy", "xywh", "cxcywh"])
def test_cropped_boxes_keep_their_type_and_lie_in_the_crop(kind, box_format):
    given = spelt(random_boxes(3000), box_format).astype(kind)
    boxes, kept = boxnest.crop(WINDOW, given, box_format=box_format)
    assert (boxes.dtype, len(boxes)) == (kind, len(kept)) and len(kept) > 1000
    assert boxnest.contains((0, 0, 300.6, 250), boxes, box_format=box_format).all()


def test_windows():
    assert boxnest.windows((1000, 500), 640).tolist() == [[0, 0, 640, 500], [360, 0, 1000, 500]]
    for overlap in "29%", 0.29, 29:
        assert boxnest.windows((300, 1), 100, overlap=overlap)[:, 0].tolist() == [0, 71, 142, 200]
    for image, size, overlap in (
        ((9, 9), 4, 4),
        ((9, 0), 4, 0),
        ((9, 9), 2.5, 0),
        ((9**9,) * 2, 1, 0),
    ):
        with pytest.raises(ValueError):
            boxnest.windows(image, size, overlap=overlap)


def test_only_inner_edges_cut_off():
    boxes = [(0, 0, 5, 5), (50, 50, 98, 60), (50, 50, 97.9, 60), (50, 95, 60, 100), (51, 9, 55, 19)]
    frame = (0, 0, 150, 100)
    wanted = [False, True, False, False, False]
    assert boxnest.cut_off((0, 0, 100, 100), boxes, frame=frame, margin=2).tolist() == wanted
    windows = boxnest.windows((150, 100), 100)[[0, 1, 0, 0, 1]]
    table = pandas.DataFrame(boxes, columns=["xmin", "ymin", "xmax", "ymax"])
    assert boxnest.cut_off(windows, table, frame=(150, 100)).tolist() == [*wanted[:4], True]


@pytest.mark.parametrize("count", [30, 600])
@pytest.mark.parametrize("least", [1, 0.8, 0.3])
def test_outermost_equals_its_definition(count, least):
    rng = np.random.default_rng(2)
    boxes = random_boxes(count // 3).repeat(3, axis=0).round() + rng.integers(0, 2, (count, 4))
    scores = rng.integers(0, 2, count).astype(float)
    areas = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1)
    for keys in None, rng.integers(0, 3, count):
        pairs = set(zip(*boxnest.nested(boxes, on=keys, min_inside=least), strict=True))
        ranks = [(scores[nth], areas[nth], -nth) for nth in range(count)]
        gone = {i for o, i in pairs if (i, o) not in pairs or ranks[o] > ranks[i]}
        found = boxnest.outermost(boxes, on=keys, min_inside=least, scores=scores)
        assert set(np.flatnonzero(~found)) == gone


def test_small_calls_give_what_the_general_reader_does():
    boxes = random_boxes(60).astype(np.float32)
    table = pandas.DataFrame(boxes, columns=["xmin", "ymin", "xmax", "ymax"])
    for tolerance in 0, -3, "10%":
        clipped = [boxnest.clip(WINDOW, it, tolerance=tolerance) for it in (boxes, table)]
        assert np.array_equal(*clipped)
        for rule in ({"min_inside": it, "tolerance": tolerance} for it in (None, 0, "60%")):
            assert np.array_equal(boxnest.nested(boxes, **rule), boxnest.nested(table, **rule))
            joined = [boxnest.join(it, it, **rule) for it in (boxes, table)]
            assert np.array_equal(*joined)


@pytest.mark.parametrize("bad", [(3, 1, 2, 2), (np.nan, 1, 2, 2), (0, 0, np.inf, 1)])
def test_an_invalid_box_gets_no_answer(bad):
    boxes = np.array([(1, 1, 2, 2), bad], float)
    for call in (
        lambda: boxnest.crop(WINDOW, boxes),
        lambda: boxnest.crop(bad, boxes[:1]),
        lambda: boxnest.cut_off(WINDOW, boxes, frame=WINDOW),
        lambda: boxnest.cut_off(boxes, boxes[[0, 0]], frame=WINDOW),
        lambda: boxnest.outermost(boxes),
    ):
        with pytest.raises(boxnest.InvalidBox):
            call()
