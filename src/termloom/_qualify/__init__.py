"""What a note says about the things that it mentions: whether they are denied or in doubt."""
