"""`python -m quatro.api.openapi FILE` writes the spec."""

import sys
from pathlib import Path

from quatro.api.openapi.spec import render

Path(sys.argv[1]).write_text(render(), "utf-8")
