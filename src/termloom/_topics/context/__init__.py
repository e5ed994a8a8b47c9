"""Local and global embeddings, their neighbours, and the promotion matrix."""
