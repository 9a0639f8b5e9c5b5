"""Truth inference and task assignment for labelling teams."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from tcrowd_desktop.domain.errors import TCrowdError
    from tcrowd_desktop.domain.layout import FieldLayout
    from tcrowd_desktop.domain.questions import LabelGuide, Question
    from tcrowd_desktop.project.facade import Project
    from tcrowd_desktop.project.frames import infer

__all__ = ["FieldLayout", "LabelGuide", "Project", "Question", "TCrowdError", "infer"]

# Loaded on first use, so that `tcrowd --help` and the start screen do not wait for pandas.
_HOMES = {
    "FieldLayout": "domain.layout",
    "LabelGuide": "domain.questions",
    "Project": "project.facade",
    "Question": "domain.questions",
    "TCrowdError": "domain.errors",
    "infer": "project.frames",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
