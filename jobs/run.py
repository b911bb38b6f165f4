"""`ecr run` as a script, for `ray job submit -- python jobs/run.py ...`."""

import sys

from ecr.cli import main

if __name__ == "__main__":
    sys.exit(main(["run", *sys.argv[1:]]))
