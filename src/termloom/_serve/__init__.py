"""The start page, and the report with live editing, on loopback."""
