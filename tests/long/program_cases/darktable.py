"""darktable-cli develops a picture with groups of its modules, each set to one of its own presets."""

import re
import shutil
import sqlite3
from functools import partial
from pathlib import Path

import numpy as np

from . import Compared, output_of, picture

PACKAGES = ["darktable"]

GROUPS = {
    "tones": ["exposure", "basecurve", "tonecurve", "rgbcurve", "colorbalancergb"],
    "colours": ["colorbalance", "colorchecker", "colorcorrection", "colorzones", "channelmixerrgb", "splittoning"],
    "detail": ["sharpen", "bilat", "atrous", "diffuse", "denoiseprofile"],
    "effects": ["graduatednd", "lowlight", "lowpass", "monochrome", "relight", "vignette"],
}

SIDECAR = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
  darktable:auto_presets_applied="1" darktable:history_end="{count}" darktable:iop_order_version="2">
<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>
"""
STEP = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:modversion="{}" darktable:enabled="1"
  darktable:params="{}" darktable:multi_name="" darktable:multi_priority="0"/>"""


def develop(files, settings=()):
    Path("out.pfm").unlink(missing_ok=True)
    return output_of("darktable-cli", *files, "out.pfm", "--core", "--configdir", "config", "-d", "opencl",
                     "-d", "perf", *(word for setting in settings for word in ("--conf", setting)))


def enabled_device():
    """darktable disables a CPU device when it first meets it. This is its entry, enabled and marked as quick."""
    shutil.rmtree("config", ignore_errors=True)
    name = re.search(r"CANONICAL NAME: *(\w+)", develop(["in.pfm"]))[1]
    return f"cldevice_v4_{name}=0 0 0 16 16 128 0 0 0.001 0"


def preset(module):
    query = "select op_version, lower(hex(op_params)) from presets where operation = ? order by name desc"
    return sqlite3.connect("config/data.db").execute(query, [module]).fetchone()


def run(modules, height=240, width=320):
    Path("in.pfm").write_bytes(f"PF\n{width} {height}\n-1.0\n".encode() + picture(height, width).tobytes())
    device = enabled_device()
    steps = "".join(STEP.format(number, module, *preset(module)) for number, module in enumerate(modules))
    Path("history.xmp").write_text(SIDECAR.format(count=len(modules), steps=steps))
    log = develop(["in.pfm", "history.xmp"], [device, "opencl=true", "opencl_disable_drivers_blacklist=true",
                                              "opencl_device_priority=+0/+0/+0/+0/+0"])
    if "on GPU" not in log or any(f"module `{module}' version mismatch" in log for module in modules):
        raise RuntimeError("darktable did not use OpenCL, or refused a preset")
    on_processor = set(re.findall(r"processed `([^']+)' on CPU", log))
    if on_processor:
        raise RuntimeError(f"these modules did not use OpenCL: {sorted(on_processor)}")
    return {"picture": np.frombuffer(Path("out.pfm").read_bytes()[-height * width * 12:], np.float32)}


# darktable builds with relaxed maths and uses the native_ functions.
CASES = [Compared(f"darktable.{name}", partial(run, modules), tolerance=0.002) for name, modules in GROUPS.items()]
