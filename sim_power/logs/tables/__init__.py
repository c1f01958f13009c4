"""Logs with rows and columns: CSV files and workbooks."""
