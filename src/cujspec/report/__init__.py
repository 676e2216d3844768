"""A summary as text, Markdown, JUnit XML, CSV or a page."""
