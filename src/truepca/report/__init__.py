"""Plots, the page, the workbook and the printed summary. Matplotlib is imported only to draw."""

from truepca.report.folder import write_report

__all__ = ["write_report"]
