"""`python -m linkdb`."""

import sys

from linkdb.cli import program

if __name__ == "__main__":
    sys.exit(program())
