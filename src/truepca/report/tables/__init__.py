"""The tables of results, laid out once for the terminal, the page and the workbook."""
