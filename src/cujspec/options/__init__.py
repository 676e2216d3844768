"""Options are declared once, as typed and described dataclass fields.

The reader, the JSON Schema, the reference page and the hashed form all come from that declaration.
"""

from cujspec.options.declare import Answer, Fault, Options, Pattern, dump, option

__all__ = ["Answer", "Fault", "Options", "Pattern", "dump", "option"]
