"""Jobs of a realistic size, to be timed as whole programs. The other modules check the answers."""

import ctypes
import json
import os
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Callable

import numpy as np

from . import darktable, ffmpeg, hashcat, opencv, openmm, output_of, picture

PACKAGES = [*ffmpeg.PACKAGES, *darktable.PACKAGES, *opencv.PACKAGES, *openmm.PACKAGES, *hashcat.PACKAGES,
            "libclblast1", "python3-pyopencl"]


@dataclass
class Workload:
    name: str
    run: Callable


def filter_video(filters, frames):
    graph = f"testsrc2=size=1280x720,format=yuv420p,hwupload,{filters},hwdownload,format=yuv420p"
    output_of("ffmpeg", "-hide_banner", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl",
              "-filter_complex", graph, "-frames:v", frames, "-f", "null", "-")


def export_picture():
    darktable.run(["exposure", "colorbalancergb", "sharpen", "bilat", "atrous", "vignette"], 1000, 1500)


def process_images():
    os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:0")
    import cv2 as cv

    pixels = (picture(480, 640) * 255).astype(np.uint8)
    grey = pixels[..., 1].copy()
    inputs = list(map(cv.UMat, (pixels, grey, grey.astype(np.float32) / 255 + 0.5, np.roll(grey, -3, axis=1))))
    for _ in range(10):
        for group in (opencv.core, opencv.filters, opencv.geometry, opencv.colours):
            group(cv, *inputs)
        cv.ocl.finish()


def crack(mode, mask):
    mode = hashcat.MODES[mode]
    example = json.loads(output_of("hashcat", "--hash-info", "--machine-readable", "--quiet", "-m", mode))[str(mode)]
    Path("hash").write_text(example["example_hash"] + "\n")
    log = output_of("hashcat", "-m", mode, "-a", 3, "-O", "-D", 1, "--force", "--potfile-disable", "--restore-disable",
                    "hash", mask, check=False)
    if "Exhausted" not in log:
        raise RuntimeError("hashcat did not try every word")


def multiply_matrices():
    import pyopencl as cl

    side, row_major, as_it_is = 1024, 101, 111
    queue = cl.CommandQueue(cl.Context(cl.get_platforms()[0].get_devices()))
    matrix = np.random.default_rng(1).random((side, side), np.float32)
    a, c = (cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=matrix) for _ in range(2))
    size, real = ctypes.c_size_t, ctypes.c_float

    def whole(buffer):
        return ctypes.c_void_p(buffer.int_ptr), size(0), size(side)

    for _ in range(30):
        status = ctypes.CDLL("libclblast.so.1").CLBlastSgemm(
            row_major, as_it_is, as_it_is, size(side), size(side), size(side), real(1), *whole(a), *whole(a), real(0),
            *whole(c), ctypes.byref(ctypes.c_void_p(queue.int_ptr)), None)
        if status != 0:
            raise RuntimeError(f"CLBlast gave {status}")
        queue.finish()


CASES = [
    Workload("ffmpeg-sharpen", partial(filter_video, "avgblur_opencl=3,unsharp_opencl,sobel_opencl", 30)),
    Workload("ffmpeg-denoise", partial(filter_video, "nlmeans_opencl=s=8:p=3:r=5", 8)),
    Workload("darktable", export_picture),
    Workload("opencv", process_images),
    Workload("openmm", partial(openmm.run, "PME", "single", steps=400)),
    Workload("hashcat-sha256", partial(crack, "sha256", "?l?l?l?l?l?d")),
    Workload("hashcat-md5crypt", partial(crack, "md5crypt", "?l?l?l?d")),
    Workload("clblast-sgemm", multiply_matrices),
]
