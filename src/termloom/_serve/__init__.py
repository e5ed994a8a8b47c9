"""The report with live editing, on loopback."""
