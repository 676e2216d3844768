"""What a text commits to: statements, denials, alternatives and retractions."""
