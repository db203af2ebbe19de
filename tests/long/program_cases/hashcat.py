"""hashcat's self-test of each mode, after which it must find the password of its own example hash."""

import json
from functools import partial
from pathlib import Path

from . import SelfChecking, output_of

PACKAGES = ["hashcat"]
MODES = {"md5": 0, "sha1": 100, "md5crypt": 500, "ntlm": 1000, "sha256": 1400, "descrypt": 1500, "sha512": 1700,
         "bcrypt": 3200, "ripemd160": 6000, "whirlpool": 6100, "pbkdf2": 10900, "sha3": 17400, "aes": 26401}


def run(mode):
    listing = output_of("hashcat", "--hash-info", "--machine-readable", "--quiet", "--session", f"mode{mode}",
                        "-m", mode)
    example = json.loads(listing)[str(mode)]
    Path("hash").write_text(example["example_hash"] + "\n")
    Path("words").write_text("".join(f"wrong{i}\n" for i in range(20)) + example["example_pass"] + "\n")
    passed = {}
    for kernels, options in (("pure", []), ("optimised", ["-O"])):
        found = Path(f"found-{kernels}")
        found.write_text("")
        log = output_of("hashcat", "-m", mode, *options, "-D", "1", "--force", "--potfile-disable", "--restore-disable",
                        "--session", f"mode{mode}", "-o", found, "--outfile-format", "2", "hash", "words", check=False)
        passed[kernels] = "self-test failed" not in log and found.read_text().strip() == example["example_pass"]
    return passed


CASES = [SelfChecking(f"hashcat.{name}", partial(run, mode)) for name, mode in MODES.items()]
