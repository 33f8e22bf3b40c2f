"""Run one entry of the config's `datasets` through the code of `gsib analyze`."""

import sys
from pathlib import Path

from common.job import start
from gsib.cli.commands import analyze_file

if __name__ == "__main__":
    job = start()
    options = {key: value for key, value in job.params.entry.items() if key != "name"}
    try:
        analyze_file(out=Path(job.output[0]).parent, threads=job.threads, progress=print, **options)
    except ValueError as error:
        sys.exit(f"{error}\nIn the config, an option is a key of the entry.")
