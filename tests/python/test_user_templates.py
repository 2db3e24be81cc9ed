"""Users' templates from Python, and the JSON Schema of their declarations."""

import copy
import functools
import json
import operator
import re

import jsonschema
import numpy as np
import pytest

import tilewright as tw
from support import ROOT, assert_same, launches, ramp

PAGE = (ROOT / "docs/tutorial.md").read_text()
BLUR = json.loads(re.findall(r"```json\n(.*?)```", PAGE, re.S)[0])
SOURCES = {"box_blur.cl": re.findall(r"```opencl\n(.*?)```", PAGE, re.S)[0]}
VALIDATOR = jsonschema.Draft202012Validator(
    json.loads((ROOT / "schema/template.schema.json").read_text())
)


def edited(path, value):
    declaration = copy.deepcopy(BLUR)
    *way, last = (int(step) if step.isdigit() else step for step in path.split("."))
    functools.reduce(operator.getitem, way, declaration)[last] = value
    return declaration


def blurred(image):
    return np.lib.stride_tricks.sliding_window_view(image, (3, 3)).sum(axis=(2, 3))


def test_a_call_takes_arrays_and_host_data():
    blur = tw.make_template(BLUR, SOURCES)
    host, x = ramp(9, 20)
    assert (blur.name, blur.inputs, blur.sizes) == ("box_blur", ["image"], ["H", "W"])
    assert_same(blur(x, gain=0.5), blurred(host) / 2)
    assert_same(blur(host.T, gain=np.float64(2), H=20), blurred(host.T) * 2)
    with pytest.raises(ValueError, match="the scalar gain is missing"):
        blur(x)
    with pytest.raises(TypeError, match="not for int32"):
        blur(x.astype(tw.int32), gain=1)
    with pytest.raises(TypeError, match="H must be an integer"):
        blur.choose(H=1.5, W=9)


def test_several_results_are_a_tuple_from_one_kernel():
    declaration = {
        "format": 1,
        "name": "both",
        "fused": True,
        "sizes": ["N"],
        "arguments": [
            {"name": "x", "input": ["N"]},
            {"name": "back", "output": ["N"]},
            {"name": "is_up", "output": ["N"], "dtype": "bool"},
        ],
        "variants": [
            {
                "name": "a",
                "source": "k",
                "launches": [{"kernel": "k", "items": ["N"], "group": [1]}],
            }
        ],
    }
    source = """kernel void k(KERNEL_PARAMETERS) {
      const int i = get_global_id(0);
      STORE_back(N - 1 - i, LOAD_x(i));
      STORE_is_up(i, LOAD_x(i));
    }"""
    VALIDATOR.validate(declaration)
    host, x = ramp(12)
    with launches(1):
        back, is_up = tw.make_template(declaration, {"k": source})(tw.maximum(x, 0) * 0.25)
        tw.evaluate(back, is_up)
    assert_same(back, np.maximum(host, 0)[::-1] / 4)
    assert_same(is_up, host > 0)


def test_a_queue_overrides_the_parameters():
    blur = tw.make_template(BLUR, SOURCES)
    context = tw.Context(tw.default_device())
    overrides = context.queues[0].profiles
    overrides[blur, tw.float32] = {"GROUP_X": 8, "ITEM_Y": 4}
    chosen = {"GROUP_X": 8, "GROUP_Y": 4, "ITEM_Y": 4}
    assert dict(overrides) == {("box_blur", tw.float32): {"variant": "direct", **chosen}}
    assert not tw.Context(tw.default_device()).queues[0].profiles
    choice = blur.choose(H=9, W=9, context=context)
    assert (choice.parameters, choice.origin) == (chosen, "override")
    with pytest.raises(ValueError, match="GROUP_X must be one of"):
        overrides[blur, tw.float32] = {"GROUP_X": 9}
    with pytest.raises(TypeError, match="dict of parameters"):
        overrides[blur, tw.float32] = 8
    del overrides[blur, tw.float32]
    assert blur.choose(H=9, W=9, context=context).origin == "untuned"


def test_tuning_takes_effect_at_once(tmp_path):
    declaration = edited("variants.0.parameters", {"GROUP_X": [4], "GROUP_Y": [1], "ITEM_Y": [1]})
    declaration["variants"][0]["source"] = "../up/blur.cl"
    np.save(tmp_path / "image.npy", np.arange(6.0).reshape(2, 3))
    declaration["arguments"][0]["data"] = "image.npy"
    sources = {
        "../up/blur.cl": SOURCES["box_blur.cl"],
        "image.npy": (tmp_path / "image.npy").read_bytes(),
    }
    blur = tw.make_template(declaration, sources)
    context = tw.Context(tw.default_device())
    assert blur.choose(H=9, W=12, context=context).origin == "untuned"

    tw.tune(blur, [{"H": 9, "W": 12}], "5m", tmp_path / "mine.json", context=context)
    choice = blur.choose(H=9, W=12, context=context)
    assert "mine.json (tuned for this shape)" in choice.origin
    assert choice.options == "-DGROUP_X=4 -DGROUP_Y=1 -DITEM_Y=1 -DT=float"
    assert (choice.launches[0].items, choice.launches[0].group) == ([12, 7], [4, 1])
    with pytest.raises(ValueError, match="no --shape fits"):
        tw.tune(blur, [{"H": 9}])
    with pytest.raises(TypeError, match="takes a UserTemplate"):
        tw.tune("blur")


@pytest.mark.parametrize(
    ("path", "value", "is_valid"),
    [
        ("tolerance", 0.5, True),
        ("arguments.0.range", [0.5, "W"], True),
        ("arguments.2.scalar", "T", True),
        ("variants.0.source", ["box_blur.cl"], True),
        ("variants.0.constraints", ["ITEM_Y < H"], True),
        ("definitions", {"rows": "H - 2"}, True),
        ("variants.0.macros", {"ROWS": "H"}, True),
        ("variants.0.local_bytes", "4 * GROUP_X", True),
        ("variants.0.parameters.ITEM_Y", {"values": [1], "range": [1, 9], "meaning": "rows"}, True),
        ("variants.0.parameters.ITEM_Y", {"range": [1, 9]}, False),
        ("format", 2, False),
        ("unknown", 1, False),
        ("tolerance", -1, False),
        ("sizes", ["H", "W", "H"], False),
        ("dtypes", ["real"], False),
        ("arguments.0.output", [1], False),
        ("arguments.1.range", [0, 1], False),
        ("arguments.2.value", "H", False),
        ("arguments.2.dtype", "int8", False),
        ("variants.0.name", "reference", False),
        ("variants.0.parameters.ITEM_Y", [], False),
        ("variants.0.launches.0.items", [1, 1, 1, 1], False),
    ],
)
def test_the_schema_agrees_with_the_reader(path, value, is_valid):
    declaration = edited(path, value)
    assert VALIDATOR.is_valid(declaration) == is_valid
    if is_valid:
        tw.make_template(declaration, SOURCES)
    else:
        with pytest.raises(ValueError, match="the declaration: at "):
            tw.make_template(declaration, SOURCES)
