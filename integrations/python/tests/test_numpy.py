"""NumPy's arrays on the CPU, and the extension's own on a GPU if there is one."""

import ctypes
import sys
import unittest
from types import SimpleNamespace
from unittest import mock

import numpy as np
import row_ops

CPU, GPU = (1, 0), (2, 0)
TABLE = np.arange(20, dtype=np.float32).reshape(4, 5)


class Producer:
    """One from before DLPack 1.0, which may claim to be on another device."""

    def __init__(self, array, device=CPU):
        self.array, self.device = array, device

    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()

    def __dlpack_device__(self):
        return self.device


class Copier(Producer):
    """One that gives a copy, and says so."""

    def __dlpack__(self, stream=None, max_version=None):
        return self.array.__dlpack__(max_version=max_version, copy=True)


class Streamed(Producer):
    """One that passes for PyTorch's, and notes the stream that it is asked for."""

    def __dlpack__(self, stream=None):
        self.stream = stream
        return self.array.__dlpack__(stream=stream)


def has_gpu():
    try:
        return bool(row_ops.copy_to(TABLE, GPU))
    except RuntimeError:
        return False


class Rows(unittest.TestCase):
    def test_any_strides_are_read_in_place(self):
        rows = np.array([1, 0, 1])
        for table in [TABLE, TABLE.T, TABLE[1::2, 1:4], np.broadcast_to(TABLE[0], (3, 5))]:
            out = np.zeros((3, table.shape[1]), np.float32)
            row_ops.pick_rows(table, rows, out)
            np.testing.assert_array_equal(out, table[rows])
            np.testing.assert_array_equal(np.from_dlpack(row_ops.row_sums(table)), table.sum(1))

    def test_only_the_outputs_own_elements_are_written(self):
        whole = np.zeros((5, 4), np.float32)
        row_ops.pick_rows(Producer(TABLE), np.array([3, 2]), whole[:, 1::2].T)
        np.testing.assert_array_equal(whole.T, [[0] * 5, TABLE[3], [0] * 5, TABLE[2]])

    def test_an_empty_array_is_no_error(self):
        self.assertEqual(np.from_dlpack(row_ops.row_sums(TABLE[:0])).shape, (0,))
        np.testing.assert_array_equal(np.from_dlpack(row_ops.row_sums(TABLE[:, :0])), [0] * 4)

    def test_a_wrong_argument_is_an_exception_that_names_it(self):
        rows, out = np.array([0]), np.zeros((1, 5), np.float32)
        for arguments, kind, words in [
            ((TABLE.astype(np.float64), rows, out), ValueError, "`table`.*float64.*not of float32"),
            ((TABLE[0], rows, out), ValueError, "`table`.*does not have 2 axes"),
            ((TABLE[::-1], rows, out), ValueError, "`table`.*run backwards"),
            ((TABLE, [0], out), TypeError, "`rows` is a `list`"),
            ((TABLE, Producer(rows, (8, 0)), out), ValueError, "neither the CPU nor a CUDA GPU"),
            ((TABLE, rows, out.T), ValueError, r"`out`.*\[5, 1\], and not \[1, 5\]"),
            ((TABLE, rows, np.broadcast_to(out, (1, 5))), ValueError, "`out`.*read-only"),
            ((TABLE, rows, Copier(out)), ValueError, "`out`.*gave a copy"),
            ((TABLE, rows, TABLE[3:]), ValueError, "`out`.*share memory with `table`"),
        ]:
            with self.subTest(words), self.assertRaisesRegex(kind, words):
                row_ops.pick_rows(*arguments)

    def test_a_panic_is_an_exception_with_its_line(self):
        with self.assertRaisesRegex(RuntimeError, r"src.lib\.rs.*the index is 4"):
            row_ops.pick_rows(TABLE, np.array([4]), np.zeros((1, 5), np.float32))

    def test_an_array_is_let_go_whatever_happens(self):
        x = TABLE.astype(np.float64)
        before = [sys.getrefcount(it) for it in (TABLE, x)]
        row_ops.row_sums(TABLE).__dlpack__()
        self.assertRaises(ValueError, row_ops.row_sums, x)
        self.assertEqual([sys.getrefcount(it) for it in (TABLE, x)], before)

    def test_a_result_is_taken_once(self):
        sums = row_ops.row_sums(TABLE)
        np.testing.assert_array_equal(np.from_dlpack(Producer(sums)), TABLE.sum(1))
        self.assertRaises(BufferError, np.from_dlpack, sums)

    @unittest.skipUnless(has_gpu(), "needs a CUDA driver")
    def test_a_gpu_takes_its_own_tensors_and_no_others(self):
        sums = row_ops.row_sums(row_ops.copy_to(TABLE, GPU))
        self.assertEqual(sums.__dlpack_device__(), GPU)
        np.testing.assert_array_equal(np.from_dlpack(row_ops.copy_to(sums, CPU)), TABLE.sum(1))
        with self.assertRaisesRegex(ValueError, "`rows`: it is on (cpu|checked), and not on cuda"):
            row_ops.pick_rows(row_ops.copy_to(TABLE, GPU), np.array([0]), TABLE)

    @unittest.skipUnless(has_gpu(), "needs a CUDA driver")
    def test_any_argument_can_choose_the_stream(self):
        table, rows, out = (row_ops.copy_to(TABLE, GPU) for _ in range(3))
        driver, stream = ctypes.CDLL("libcuda.so.1"), ctypes.c_void_p()
        context = ctypes.c_void_p()
        driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
        driver.cuCtxSetCurrent(context)
        self.assertEqual(driver.cuStreamCreate(ctypes.byref(stream), 1), 0)
        cuda = SimpleNamespace(current_stream=lambda _: SimpleNamespace(cuda_stream=stream.value))
        with mock.patch.dict(sys.modules, torch=SimpleNamespace(Tensor=Streamed, cuda=cuda)):
            rows = Streamed(rows, GPU)
            with self.assertRaisesRegex(ValueError, "`out`.*another stream"):
                row_ops.pick_rows(table, rows, out)
            self.assertEqual(rows.stream, stream.value)
