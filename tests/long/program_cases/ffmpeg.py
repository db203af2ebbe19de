"""Every OpenCL filter of FFmpeg 5.1, on a few frames of its own test patterns."""

from functools import partial
from pathlib import Path

import numpy as np

from . import Compared, output_of, picture

PACKAGES = ["ffmpeg"]

KERNELS = """
kernel void swirl(write_only image2d_t out, uint index, read_only image2d_t in) {
  const sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float2 p = convert_float2(at) / convert_float2(get_image_dim(out));
  write_imagef(out, at, read_imagef(in, sampler, p + 0.1f * sin(9 * p.yx + index)));
}
kernel void rings(write_only image2d_t out, uint index) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(out, at, 0.5f + 0.5f * cos(length(convert_float2(at)) / 5 + index + (float4)(0, 1, 2, 3)));
}
"""


def source(pixels="yuv420p", pattern="testsrc2", before=""):
    return f"{pattern}=size=320x240:rate=5,{before}format={pixels},hwupload"


def single(name, pixels="yuv420p"):
    return f"{source(pixels)},{name}", pixels


def double(name, second):
    return f"{source()}[a];{second}[b];[a][b]{name}", "yuv420p"


HDR = "format=yuv420p10,setparams=color_primaries=bt2020:color_trc=smpte2084:colorspace=bt2020nc,"
# Features are matched by comparing pixels, which in the flat areas of a test pattern would turn on rounding.
SHAKING = "movie=picture.ppm,loop=-1:1,crop=280:200:20+8*sin(2*n):20+8*cos(3*n),format=yuv420p,hwupload"
MAP = "nullsrc=size=320x240:rate=5,format=gray16,geq=lum='{}',hwupload"

GRAPHS = {
    "avgblur": single("avgblur_opencl=sizeX=5:sizeY=3"),
    "boxblur": single("boxblur_opencl=3:2"),
    "colorkey": single("colorkey_opencl=red:0.3:0.2", "rgba"),
    "convolution": single("convolution_opencl='0 -1 0 -1 5 -1 0 -1 0'"),
    "deshake": (f"{SHAKING},deshake_opencl", "yuv420p"),
    "dilation": single("dilation_opencl"),
    "erosion": single("erosion_opencl"),
    "nlmeans": single("nlmeans_opencl=s=8:p=3:r=5"),
    # At any other place the filter reads outside the alpha plane, which is undefined.
    "overlay": double("overlay_opencl=x=0:y=0", source("yuva420p", "smptebars", "scale=96:64,")),
    "pad": single("pad_opencl=400:300:24:16:blue", "rgba"),
    "prewitt": single("prewitt_opencl"),
    "program": single("program_opencl=source=kernels.cl:kernel=swirl"),
    "remap": (f"{source('rgba')}[a];{MAP.format('W-1-X')}[x];{MAP.format('mod(X+Y,H)')}[y];[a][x][y]remap_opencl",
              "rgba"),
    "roberts": single("roberts_opencl"),
    "sobel": single("sobel_opencl"),
    "source": ("openclsrc=source=kernels.cl:kernel=rings:size=320x240:format=rgba", "rgba"),
    "tonemap": (f"{source('p010', before=HDR)},tonemap_opencl=tonemap=hable:t=bt709:m=bt709:p=bt709:format=nv12",
                "nv12"),
    "transpose": single("transpose_opencl=clock"),
    "unsharp": single("unsharp_opencl=lx=7:ly=5:la=1.5"),
    "xfade": double("xfade_opencl=duration=1:offset=0.2", source(pattern="smptebars")),
}


def run(graph, pixels):
    Path("kernels.cl").write_text(KERNELS)
    Path("picture.ppm").write_bytes(b"P6 320 240 255\n" + (picture(240, 320) * 255).astype(np.uint8).tobytes())
    output_of("ffmpeg", "-hide_banner", "-y", "-init_hw_device", "opencl=cl:0.0", "-filter_hw_device", "cl",
              "-filter_complex", f"{graph},hwdownload,format={pixels}", "-frames:v", "6", "-f", "rawvideo", "frames")
    if Path("frames").stat().st_size == 0:
        raise RuntimeError("ffmpeg wrote no frame")
    return {"frames": np.fromfile("frames", np.uint8)}


# A sample may round to its neighbour.
CASES = [Compared(f"ffmpeg.{name}", partial(run, *graph), tolerance=0.007) for name, graph in GRAPHS.items()]
