"""``python -m extlab``."""

import sys

from extlab.cli import main

if __name__ == "__main__":
    sys.exit(main())
