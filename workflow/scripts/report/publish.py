"""Copy the finished run into figures/ and paper/, unconditionally."""

from common.job import start
from report.publishing import publish_files

if __name__ == "__main__":
    publish_files(start().params.published_paths)
