from gated_support import gated  # noqa: F401
from judge.conftest import server  # noqa: F401
from lock_support import folder, repo  # noqa: F401
