"""UNO Quatro as a REST service."""

__version__ = "3.0.0"
