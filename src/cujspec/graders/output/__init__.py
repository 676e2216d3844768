"""From an output to the text that is graded: source, transcript, reasoning, extraction and normalizers."""
