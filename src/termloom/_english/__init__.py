"""All that is English or clinical, as data files that can be read without the code, and their readers."""
