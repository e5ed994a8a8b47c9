"""The bundled sample notes, and the settings that read them."""

from pathlib import Path

DEMO_NOTES = Path(__file__).parent.parent / "_demo"
DEMO_COLUMNS = {"group_by": "specialty", "date_column": "date", "patient_column": "patient"}
