"""PyTorch's tensors, eagerly and in its graphs."""

import unittest

import row_ops

try:
    import torch
except ImportError:
    raise unittest.SkipTest("needs PyTorch") from None

HAS_GPU = torch.cuda.is_available()


def arguments(device):
    table = torch.arange(20.0, device=device).reshape(5, 4).t()
    return table, torch.tensor([3, 0], device=device), torch.zeros(2, 5, device=device)


class Rows(unittest.TestCase):
    def check_eagerly(self, device):
        table, rows, out = arguments(device)
        row_ops.pick_rows(table, rows, out)
        self.assertTrue(torch.equal(out, table[rows]))
        self.assertTrue(torch.equal(torch.from_dlpack(row_ops.row_sums(table)), table.sum(1)))
        with self.assertRaisesRegex(ValueError, "`table`.*bfloat16"):
            row_ops.pick_rows(table.bfloat16(), rows, out)
        with self.assertRaisesRegex(ValueError, "`x`.*negated"):
            row_ops.row_sums(torch.complex(table, table).conj().imag)

    def test_on_the_cpu(self):
        self.check_eagerly("cpu")

    @unittest.skipUnless(HAS_GPU, "needs a GPU")
    def test_in_the_current_stream(self):
        for stream in [torch.cuda.current_stream(), torch.cuda.Stream()]:
            with torch.cuda.stream(stream):
                # A launch in any other stream would overtake this.
                torch.cuda._sleep(10**9)
                self.check_eagerly("cuda")

    @unittest.skipUnless(HAS_GPU, "needs a GPU")
    def test_in_a_graph(self):
        (table, rows, out), graph = arguments("cuda"), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            row_ops.pick_rows(table * 2, rows, out)
            out += 1
        for row in [1, 2]:
            rows[0] = row
            graph.replay()
            self.assertTrue(torch.equal(out, table[rows] * 2 + 1))
        rows[0] = 4
        graph.replay()
        torch.cuda.synchronize()
        with self.assertRaisesRegex(RuntimeError, "the index is 4"):
            row_ops.pick_rows(*arguments("cuda"))

    @unittest.skipUnless(HAS_GPU, "needs a GPU")
    def test_a_panic_is_the_next_calls_exception(self):
        table, rows, out = arguments("cuda")
        row_ops.pick_rows(table, rows + 1, out)
        torch.cuda.synchronize()
        with self.assertRaisesRegex(RuntimeError, "the index is 4"):
            row_ops.pick_rows(table, rows, out)


if __name__ == "__main__":
    unittest.main()
