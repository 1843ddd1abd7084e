"""`python -m linkdb`."""

import sys

from linkdb.cli import main

if __name__ == "__main__":
    sys.exit(main())
