"""What a note says about the things that it mentions: whether the patient has or had them."""
