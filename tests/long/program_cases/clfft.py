"""clFFT's transforms in both directions. It generates other kernels for each radix and for long lengths."""

import ctypes
from functools import partial

import numpy as np

from . import Compared

PACKAGES = ["libclfft2", "python3-pyopencl"]
SHAPES = [(64,), (1000,), (2401,), (11 * 13 * 3,), (1 << 15,), (48, 100), (8, 12, 20)]
FORWARD, BACKWARD = -1, 1


def run(dtype, precision):
    import pyopencl as cl
    import pyopencl.array

    library = ctypes.CDLL("libclFFT.so.2")

    def call(name, *arguments):
        status = getattr(library, name)(*arguments)
        if status != 0:
            raise RuntimeError(f"{name} returned {status}")

    def handle_of(thing):
        return ctypes.byref(ctypes.c_void_p(thing.int_ptr))

    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
    call("clfftSetup", None)
    random, results = np.random.default_rng(1), {}
    for shape in SHAPES:
        plan = ctypes.c_size_t()
        call("clfftCreateDefaultPlan", ctypes.byref(plan), ctypes.c_void_p(queue.context.int_ptr), len(shape),
             (ctypes.c_size_t * len(shape))(*reversed(shape)))
        call("clfftSetPlanPrecision", plan, precision)
        data = cl.array.to_device(queue, (random.normal(size=shape) + 1j * random.normal(size=shape)).astype(dtype))
        for direction in (FORWARD, BACKWARD):
            call("clfftEnqueueTransform", plan, direction, 1, handle_of(queue), 0, None, None, handle_of(data.data),
                 None, None)
            results[f"{shape} {direction}"] = data.get()
    call("clfftTeardown")
    return results


CASES = [Compared("clfft.single", partial(run, np.complex64, 1), tolerance=1e-5),
         Compared("clfft.double", partial(run, np.complex128, 2), tolerance=1e-13)]
