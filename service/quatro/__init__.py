"""UNO Quatro as a REST service."""

__version__ = "2.0.0"
