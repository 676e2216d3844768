"""Parsing Python without running it."""

import ast
import threading
import warnings

# Warning filters are global, and Python 3.11 miscounts depth when two threads build trees at once.
_ONE_AT_A_TIME = threading.Lock()


def parse_python(source: str | bytes) -> ast.Module:
    """Raises SyntaxError for all that Python would refuse to load, and RecursionError."""
    with _ONE_AT_A_TIME, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            # The parser alone lets through `return` outside a function, and the like.
            compile(source, "<code>", "exec", dont_inherit=True)
            return ast.parse(source)
        except ValueError as error:  # A NUL, or a lone surrogate.
            raise SyntaxError(str(error)) from None
        except MemoryError:  # How the parser says that its stack is full.
            raise RecursionError from None
