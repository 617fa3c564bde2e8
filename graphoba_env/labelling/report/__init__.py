"""The report: one HTML page that needs no other file, and in which users' text stays text."""

from .sections import check_report, page

__all__ = ["check_report", "page"]
