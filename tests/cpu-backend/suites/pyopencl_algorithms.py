#!/usr/bin/python3
"""Checks PyOpenCL's reductions, scans and sorts against NumPy, on the first device."""

import unittest

import numpy as np
import pyopencl as cl
import pyopencl.array as arrays
from pyopencl.algorithm import RadixSort, copy_if, unique
from pyopencl.bitonic_sort import BitonicSort
from pyopencl.scan import ExclusiveScanKernel, GenericScanKernel, InclusiveScanKernel

assert_equal = np.testing.assert_array_equal


class Algorithms(unittest.TestCase):
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)

    def samples(self, dtype, low=-100, high=100):
        """Whole numbers, so that sums are exact in any order, on the host and on the device."""
        random = np.random.default_rng(1)
        for count in (1, 257, 100003, 1 << 20):
            host = random.integers(low, high, count).astype(dtype)
            yield host, arrays.to_device(self.queue, host)

    def test_reductions(self):
        for dtype in (np.int64, np.float64):
            for host, device in self.samples(dtype):
                assert_equal(arrays.sum(device).get(), host.sum())
                assert_equal(arrays.min(device).get(), host.min())
                assert_equal(arrays.max(device).get(), host.max())
                assert_equal(arrays.dot(device, device).get(), host.dot(host))

    def test_scans(self):
        for dtype in (np.int32, np.float64):
            inclusive = InclusiveScanKernel(self.context, dtype, "a + b", "0")
            exclusive = ExclusiveScanKernel(self.context, dtype, "a + b", "0")
            for host, device in self.samples(dtype):
                assert_equal(inclusive(device.copy()).get(), host.cumsum())
                assert_equal(exclusive(device.copy()).get(), host.cumsum() - host)

    def test_segmented_scan(self):
        scan = GenericScanKernel(
            self.context, np.int32, arguments="int* values, int* sums", input_expr="values[i]",
            scan_expr="across_seg_boundary ? b : a + b", neutral="0", is_segment_start_expr="i % 1000 == 0",
            output_statement="sums[i] = item;")
        for host, device in self.samples(np.int32):
            sums = arrays.empty_like(device)
            scan(device, sums)
            segments = np.split(host, range(1000, len(host), 1000))
            assert_equal(sums.get(), np.concatenate([segment.cumsum() for segment in segments]))

    def test_selections(self):
        for host, device in self.samples(np.int32):
            kept, count, _ = copy_if(device, "ary[i] > 30")
            assert_equal(kept.get()[:count.get()], host[host > 30])
            kept, count, _ = unique(arrays.to_device(self.queue, np.sort(host)))
            assert_equal(kept.get()[:count.get()], np.unique(host))

    def test_radix_sort(self):
        sort = RadixSort(self.context, "int* keys", key_expr="keys[i]", sort_arg_names=["keys"])
        for host, device in self.samples(np.int32, 0, 1 << 20):
            (keys,), _ = sort(device, key_bits=20)
            assert_equal(keys.get(), np.sort(host))

    def test_bitonic_sort(self):
        host = np.random.default_rng(1).random((4, 4096), dtype=np.float32)
        rows, _ = BitonicSort(self.context)(arrays.to_device(self.queue, host), axis=1)
        assert_equal(rows.get(), np.sort(host, axis=1))


if __name__ == "__main__":
    unittest.main()
