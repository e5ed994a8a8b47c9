"""The kind of a term: problem, drug, procedure, test, anatomy or device."""
