"""The stages that every grader shares: source, extraction and normalizers."""
