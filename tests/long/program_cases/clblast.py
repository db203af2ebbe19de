"""CLBlast's test programs, which compare each routine with the machine's BLAS."""

import re
from functools import partial

from . import SelfChecking, output_of

PACKAGES = ["clblast-tests"]
ROUTINES = """amax asum axpy axpybatched col2im convgemm copy dot dotc dotu gbmv gemm gemmbatched gemmstridedbatched
gemv ger gerc geru had hbmv hemm hemv her her2 her2k herk hpmv hpr hpr2 im2col nrm2 omatcopy sbmv scal spmv spr spr2
swap symm symv syr syr2 syr2k syrk tbmv tpmv trmm trmv trsm trsv""".split()
# In half precision these tests' own references are wrong: index 0 for every input, or NaN for finite ones.
BAD_REFERENCES = {"iHAMAX", "HAXPYBATCHED", "HGEMMBATCHED"}


def run(routine):
    log = output_of(f"clblast_test_x{routine}", check=False)
    passed = {}
    for name, report in re.findall(r"Starting tests for the \S*'(\w+)'(.*?)(?=Starting tests|\Z)", log, re.DOTALL):
        failures = re.search(r"(\d+) test\(s\) failed", report)
        if name not in BAD_REFERENCES and "All tests skipped" not in report:
            passed[name] = bool(failures) and failures[1] == "0"
    return passed


CASES = [SelfChecking(f"clblast.{routine}", partial(run, routine)) for routine in ROUTINES]
