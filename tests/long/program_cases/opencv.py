"""OpenCV's functions on `UMat`, which is what sends them to OpenCL."""

import os
from functools import partial

import numpy as np

from . import Compared, picture

PACKAGES = ["python3-opencv"]


def core(cv, colour, grey, real, _):
    other = cv.flip(real, -1)
    return {
        "weighted": cv.addWeighted(colour, 0.3, cv.flip(colour, 0), 0.6, 5), "divide": cv.divide(real, other),
        "exp": cv.exp(real), "power": cv.pow(real, 1.7), "phase": cv.phase(real, other),
        "transpose": cv.transpose(colour), "sum": cv.sumElems(colour), "extremes": cv.minMaxLoc(real)[:2],
        "deviation": cv.meanStdDev(grey)[1], "norm": cv.norm(real, other), "count": cv.countNonZero(grey),
        "reduce": cv.reduce(real, 0, cv.REDUCE_SUM), "dft": cv.dft(real, flags=cv.DFT_COMPLEX_OUTPUT),
        "gemm": cv.gemm(real, cv.transpose(other), 1, None, 0), "range": cv.inRange(grey, 60, 150),
    }


def filters(cv, colour, grey, real, _):
    return {
        "gaussian": cv.GaussianBlur(real, (7, 7), 1.5), "box": cv.blur(colour, (5, 5)),
        "median": cv.medianBlur(colour, 5), "bilateral": cv.bilateralFilter(grey, 7, 30, 3),
        "sobel": cv.Sobel(real, -1, 1, 0), "laplacian": cv.Laplacian(real, -1, ksize=5),
        "filter": cv.filter2D(real, -1, np.arange(9, dtype=np.float32).reshape(3, 3)),
        "erode": cv.erode(grey, np.ones((5, 5), np.uint8)), "down": cv.pyrDown(colour), "up": cv.pyrUp(grey),
        "denoise": cv.fastNlMeansDenoising(grey, None, 10, 5, 11), "integral": cv.integral(grey),
    }


def geometry(cv, colour, _, real, __):
    turn = cv.getRotationMatrix2D((160, 120), 20, 1.1)
    return {
        "linear": cv.resize(colour, (411, 301)), "area": cv.resize(colour, (100, 70), interpolation=cv.INTER_AREA),
        "cubic": cv.resize(real, (500, 300), interpolation=cv.INTER_CUBIC),
        "affine": cv.warpAffine(real, turn, (320, 240)),
        "perspective": cv.warpPerspective(real, np.vstack([turn, [1e-4, 2e-4, 1]]), (320, 240)),
        "border": cv.copyMakeBorder(colour, 5, 6, 7, 8, cv.BORDER_REFLECT),
    }


def colours(cv, colour, grey, *_):
    spaces = {name: cv.cvtColor(colour, getattr(cv, "COLOR_BGR2" + name)) for name in ("HSV", "Lab", "YUV", "XYZ")}
    return spaces | {
        "equalised": cv.equalizeHist(grey), "clahe": cv.createCLAHE().apply(grey),
        "histogram": cv.calcHist([grey], [0], None, [256], [0, 256]),
        "threshold": cv.threshold(grey, 100, 255, cv.THRESH_TOZERO)[1],
    }


def features(cv, _, grey, real, moved):
    subtractor = cv.createBackgroundSubtractorMOG2()
    for frame in (grey, grey, grey):
        subtractor.apply(frame)
    corners = cv.FastFeatureDetector_create(40).detect(grey)
    return {
        "canny": cv.Canny(grey, 60, 160), "harris": cv.cornerHarris(real, 3, 3, 0.04),
        "match": cv.matchTemplate(real, cv.UMat(real, (50, 62), (70, 86)), cv.TM_CCORR),
        "flow": cv.calcOpticalFlowFarneback(grey, moved, None, 0.5, 2, 15, 2, 5, 1.1, 0),
        "stereo": cv.StereoBM_create(16, 9).compute(grey, moved), "foreground": subtractor.apply(moved),
        "fast": sorted(point.pt for point in corners), "moments": list(cv.moments(grey).values())[:10],
    }


def run(group):
    os.environ.update(OPENCV_OPENCL_DEVICE=":CPU:0", OPENCV_OPENCL_RAISE_ERROR="1", OPENCV_OPENCL_CACHE_ENABLE="0")
    import cv2 as cv

    if not cv.ocl.useOpenCL():
        raise RuntimeError("OpenCV does not use OpenCL")
    pixels = (picture(240, 320) * 255).astype(np.uint8)
    grey = pixels[..., 1].copy()
    inputs = (pixels, grey, grey.astype(np.float32) / 255 + 0.5, np.roll(grey, -3, axis=1))
    results = group(cv, *map(cv.UMat, inputs))
    return {name: value.get() if isinstance(value, cv.UMat) else np.array(value) for name, value in results.items()}


CASES = [Compared(f"opencv.{group.__name__}", partial(run, group), tolerance=0.005, outliers=0.001)
         for group in (core, filters, geometry, colours, features)]
