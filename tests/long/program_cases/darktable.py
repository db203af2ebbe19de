"""darktable-cli develops a picture with groups of its modules, each at its default settings."""

import re
from functools import partial
from pathlib import Path

import numpy as np

from . import Compared, output_of, picture

PACKAGES = ["darktable"]
HEIGHT, WIDTH = 240, 320

# The numbers are the versions of the modules' settings in darktable 4.2.
GROUPS = {
    "tones": {"exposure": 6, "filmicrgb": 6, "colorbalancergb": 5, "channelmixerrgb": 3, "shadhi": 5},
    "detail": {"sharpen": 1, "bilat": 3, "atrous": 2, "diffuse": 2},
    "noise": {"nlmeans": 2, "denoiseprofile": 11, "hazeremoval": 1},
    "effects": {"bloom": 1, "soften": 1, "vignette": 4, "velvia": 2, "splittoning": 1, "graduatednd": 1},
    "blurs": {"lowpass": 4, "blurs": 1, "lowlight": 1, "monochrome": 2, "colorize": 2},
}

SIDECAR = """<?xml version="1.0" encoding="UTF-8"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:darktable="http://darktable.sf.net/" darktable:xmp_version="4"
  darktable:auto_presets_applied="1" darktable:history_end="{count}" darktable:iop_order_version="2">
<darktable:history><rdf:Seq>{steps}</rdf:Seq></darktable:history>
</rdf:Description></rdf:RDF></x:xmpmeta>
"""
STEP = """<rdf:li darktable:num="{}" darktable:operation="{}" darktable:modversion="{}" darktable:enabled="1"
  darktable:params="" darktable:multi_name="" darktable:multi_priority="0"/>"""


def run(modules):
    Path("in.pfm").write_bytes(f"PF\n{WIDTH} {HEIGHT}\n-1.0\n".encode() + picture(HEIGHT, WIDTH).tobytes())
    steps = "".join(STEP.format(number, *module) for number, module in enumerate(modules.items()))
    Path("in.xmp").write_text(SIDECAR.format(count=len(modules), steps=steps))
    Path("out.pfm").unlink(missing_ok=True)
    settings = ["opencl=true", "opencl_use_cpu_devices=true", "opencl_disable_drivers_blacklist=true",
                "opencl_scheduling_profile=default", "opencl_device_priority=+0/+0/+0/+0/+0"]
    log = output_of("darktable-cli", "in.pfm", "in.xmp", "out.pfm", "--core", "--configdir", "config", "-d", "opencl",
                    "-d", "perf", *(word for setting in settings for word in ("--conf", setting)))
    on_device = set(re.findall(r"processed `(\w+)' on GPU", log))
    if modules.keys() - on_device:
        raise RuntimeError(f"these modules did not use OpenCL: {sorted(modules.keys() - on_device)}")
    return {"picture": np.frombuffer(Path("out.pfm").read_bytes()[-HEIGHT * WIDTH * 12:], np.float32)}


# darktable builds with relaxed maths and uses the native_ functions.
CASES = [Compared(f"darktable.{name}", partial(run, modules), tolerance=0.002) for name, modules in GROUPS.items()]
