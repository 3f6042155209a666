"""Lets `python -m cuda_bindgen` stand for the command."""

import sys

from cuda_bindgen.cli import main

sys.exit(main())
