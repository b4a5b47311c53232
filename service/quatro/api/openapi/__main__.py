"""Write the spec to a file: `python -m quatro.api.openapi FILE`."""

import sys
from pathlib import Path

from quatro.api.openapi.spec import render

Path(sys.argv[1]).write_text(render(), "utf-8")
