"""The language server: `check` on unsaved text, and help with writing a spec."""
