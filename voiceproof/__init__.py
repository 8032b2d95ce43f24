"""Voiceproof from Python, with no portal or database. The manual is docs/python.md.

pytest imports this package wherever it is installed, so each name is loaded only when used. PYTEST_DONT_REWRITE
"""

import importlib
from typing import TYPE_CHECKING

__all__ = ["BadInput", "Refusal", "Report", "grade", "run", "run_async", "tool"]

if TYPE_CHECKING:
    from scenarios_app.spec.base import BadInput
    from scenarios_app.spec.refusals import Refusal
    from voiceproof.grading import grade
    from voiceproof.report import Report
    from voiceproof.running import run, run_async
    from voiceproof.tools import tool
else:
    _MODULES = {
        "BadInput": "scenarios_app.spec.base",
        "Refusal": "scenarios_app.spec.refusals",
        "Report": "voiceproof.report",
        "grade": "voiceproof.grading",
        "run": "voiceproof.running",
        "run_async": "voiceproof.running",
        "tool": "voiceproof.tools",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'voiceproof' has no attribute {name!r}")
        return getattr(importlib.import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
