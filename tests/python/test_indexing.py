"""Indexing by integer arrays and masks, against NumPy."""

import numpy as np
import pytest

import tilewright as tw
from support import assert_same, launches, ramp

HOST = np.arange(4 * 5 * 6, dtype=np.int32).reshape(4, 5, 6)
MASK = HOST % 7 < 3
KEYS = {
    "rows": np.s_[[3, -4, 1]],
    "last axis": np.s_[..., np.array([[5, 0], [-2, 1]], np.int8)],
    "neighbours": np.s_[::-1, [[1], [4]], [0, -1, 2]],
    "apart": np.s_[[0, 3], 1:4, np.array([5, 1], np.uint64)],
    "an integer apart": np.s_[1, :, [0, 2]],
    "new axes": np.s_[None, 1:, None, [2, 0]],
    "mask": MASK,
    "mask of rows": np.s_[:, MASK[0, :, 0]],
    "mask and array": np.s_[MASK[:, :, 1], [2]],
    "mask of no axes": np.s_[1, True],
    "nothing": np.s_[:, []],
}


@pytest.mark.parametrize("key", KEYS.values(), ids=KEYS)
def test_reads_and_writes(key):
    host, array = HOST.copy(), tw.array(HOST)
    assert_same(array[key], host[key])
    values = -np.arange(host[key].size, dtype=np.int32).reshape(host[key].shape)
    host[key], array[key] = values, values
    assert_same(array, host)


def test_a_mask_of_axes_that_do_not_merge():
    host, array = HOST.copy(), tw.array(HOST)
    for each, mask in ((host, MASK.T), (array, tw.array(MASK).T)):
        each.T[mask] *= 2
    assert_same(array, host)


def test_an_update_takes_a_repeated_index_once():
    array = tw.zeros(4, tw.int32)
    array[[1, 1, 3]] += 1
    assert array.tolist() == [0, 1, 0, 1]


def test_a_mask_with_one_row_for_all_is_one_launch_and_no_wait():
    host, array = ramp(6, 3)
    mask, row = tw.array(host[:, 0] > 0), tw.array([7.0, 8.0, 9.0])
    copies = tw.default_context().statistics().copies_to_host
    with launches(1):
        array[mask] = row
    assert tw.default_context().statistics().copies_to_host == copies
    host[host[:, 0] > 0] = [7, 8, 9]
    assert_same(array, host)


def test_gathers_fuse_with_what_reads_them_and_with_each_other():
    host, table = ramp(50, 40)
    ids = np.array([[7, 49, 0], [-1, 3, 3]])
    on_device = tw.array(ids)
    with launches(1):
        assert_same(table[on_device] + table[:3], host[ids] + host[:3])
    assert_same((table * 2)[on_device][:, [2, 0]].sum(-1), (host * 2)[ids][:, [2, 0]].sum(-1))
    assert_same(table[on_device].ravel()[on_device], host[ids].ravel()[ids])
    np.testing.assert_allclose(
        tw.nn.softmax(table[on_device]).numpy(), tw.nn.softmax(host[ids]).numpy(), rtol=1e-6
    )


def test_a_gather_keeps_its_values():
    array = tw.arange(5)
    chosen = array[[0, 1]]
    array[:] = 9
    chosen[0] = 4
    assert (chosen.tolist(), array.tolist()) == ([4, 1], [9] * 5)


def test_functions():
    order = np.argsort(-HOST % 5, axis=1)
    assert_same(tw.take_along_axis(HOST, order, 1), np.take_along_axis(HOST, order, 1))
    assert_same(tw.take(HOST, [[119, -3]]), np.take(HOST, [[119, -3]]))
    assert_same(tw.argwhere(MASK), np.argwhere(MASK))
    assert_same(tw.where(MASK)[1], np.where(MASK)[1])


@pytest.mark.parametrize(
    ("key", "message"),
    [
        (np.s_[[4]], "index 4 is out of range .* length 4"),
        (np.s_[[0], [-6]], "index -6 is out of range .* length 5"),
        (np.s_[[0, 1], [0, 1, 2]], r"shapes \(2,\) and \(3,\) do not broadcast"),
        (MASK[0], r"mask of shape \(5, 6\) does not match axes of shape \(4, 5\)"),
        (np.s_[[0], 0, 0, 0], "too many indices"),
        (np.array([0.5]), "valid indices"),
    ],
)
def test_bad_indices(key, message):
    with pytest.raises(IndexError, match=message):
        tw.array(HOST)[key].numpy()


def test_a_statement_keeps_what_a_mask_chose():
    v, total = tw.array([3.0, 1, 4]), tw.zeros(())
    statement = tw.assign(total, v[v > 2].sum())
    v[:] = [0, 100, 0]
    tw.enqueue(statement)
    assert total.item() == 7


def test_overlapping_windows_cannot_be_written():
    v = tw.arange(6)
    with pytest.raises(ValueError, match="overlapping windows"):
        tw.sliding_window_view(v, 3)[...] = 0
    tw.sliding_window_view(v, 2)[::3] = 9
    assert v.tolist() == [9, 9, 2, 9, 9, 5]
