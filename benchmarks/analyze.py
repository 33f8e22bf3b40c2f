"""The whole `gsib analyze` command against its budgets.

    python benchmarks/analyze.py [--data DIRECTORY]

DIRECTORY may hold ng20.npz, the 20 Newsgroups counts. The command runs on all cores.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import gsib
from gsib.distributions.sampling import sample
from reading import FLIGHTS, write_pairs

# A fresh, small parent, since a child's peak memory starts from that of the process it came from.
MEASUREMENT_SCRIPT = (
    "import resource, subprocess, sys; "
    "subprocess.run(sys.argv[1:], check=True, capture_output=True); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


def measure_command(path: Path, options: str, out: Path) -> tuple[float, float]:
    """Return the wall time in seconds and the peak memory in gigabytes."""
    arguments = [
        sys.executable,
        "-m",
        "gsib.cli.main",
        "analyze",
        path,
        "--out",
        out,
        *options.split(),
    ]
    start_time = time.perf_counter()
    peak = int(
        subprocess.check_output([sys.executable, "-c", MEASUREMENT_SCRIPT, *map(str, arguments)])
    )
    return time.perf_counter() - start_time, peak / (
        1e9 if sys.platform == "darwin" else 1e9 / 1024
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, metavar="DIRECTORY")
    data = parser.parse_args().data
    with tempfile.TemporaryDirectory() as temporary_directory:
        directory = Path(temporary_directory)
        np.save(
            small_path := directory / "small.npy",
            sample(gsib.families.smooth(40).joint, 10**4).toarray(),
        )
        million_path, ten_million_path = (
            write_pairs(directory / f"{n}.csv", n) for n in (10**6, 10**7)
        )
        cases = [
            ("40 × 40", small_path, "", "5 s"),
            ("flights", FLIGHTS, "--x tailnum --y dest --drop NA", "20 s"),
            ("10⁶ pairs", million_path, "", ""),
            ("10⁷ pairs", ten_million_path, "", "2 GB"),
        ]
        if data and (data / "ng20.npz").exists():
            cases.append(("20 Newsgroups", data / "ng20.npz", "", "15 s"))
        measure_command(small_path, "", directory / "out")  # compiles the kernels
        print(f"{'whole command':15}{'seconds':>9}{'GB':>7}{'budget':>8}{'used':>7}")
        for name, path, options, limit in cases:
            seconds, peak = measure_command(path, options, directory / "out")
            usage = peak if limit.endswith("GB") else seconds
            fraction = f"{usage / float(limit.split()[0]):.2f}" if limit else ""
            print(f"{name:15}{seconds:9.1f}{peak:7.2f}{limit:>8}{fraction:>7}", flush=True)


if __name__ == "__main__":
    main()
