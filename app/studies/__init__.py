"""The one registry through which the command line, the refresh, the pages and the report find the studies."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from blackspot.app.studies.base import Study

QUESTIONS = {
    "rules": "Which conditions go with which crash causes and outcomes?",
    "av": "How do automated vehicles' crashes differ from human drivers'?",
    "duration": "How long will this incident last?",
    "severity": "How severe is a crash likely to be in these conditions?",
    "driving": "Who drives dangerously at this merge, and where?",
    "screening": "Which places should be fixed first, and did the fix work?",
}


def part(name: str, module: str) -> Any:
    """A study's `study`, `sections`, `page` or `demo` module, imported only when it is needed."""
    return import_module(f"{__name__}.{name}.{module}")


def study(name: str) -> "Study[Any]":
    if name not in QUESTIONS:
        raise LookupError(f"There is no study named {name!r}.")
    return part(name, "study").STUDY
