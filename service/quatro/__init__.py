"""UNO Quatro as a REST service.

pytest would rewrite this package because it ships beside a plugin, and would warn if it were
already imported. This word tells it not to: PYTEST_DONT_REWRITE.
"""

__version__ = "3.0.0"
