"""PyOpenCL's own tests, which Debian ships among its examples."""

import shutil
import sys
from functools import partial
from xml.etree import ElementTree

from . import SelfChecking, output_of

PACKAGES = ["python3-pyopencl", "python-pyopencl-doc", "python3-pytest", "python3-mako", "python3-scipy"]
FILES = ["algorithm", "array", "arrays_in_structs", "clmath", "clrandom", "enqueue_copy", "wrapper"]


def run(name):
    shutil.copytree("/usr/share/doc/python-pyopencl-doc/examples", "tests", dirs_exist_ok=True)
    output_of("env", "-C", "tests", "PYOPENCL_NO_CACHE=1", sys.executable, "-m", "pytest", "-v",
              "--junitxml=../report.xml", f"test_{name}.py", check=False)
    passed = {}
    for test in ElementTree.parse("report.xml").iter("testcase"):
        # The parameters name the device, so a test counts as one with all its parameters.
        function = test.get("name").partition("[")[0]
        outcomes = {child.tag for child in test}
        if "skipped" not in outcomes:
            passed[function] = passed.get(function, True) and not outcomes & {"failure", "error"}
    return passed


CASES = [SelfChecking(f"pyopencl.{name}", partial(run, name)) for name in FILES]
