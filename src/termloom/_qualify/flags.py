"""The flags that a mention can have. The store, the exports, the spaCy component and the report go by this list."""

FLAGS = ("negated", "uncertain")
