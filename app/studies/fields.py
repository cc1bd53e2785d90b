"""A study's options in the terms that both a command line and a form need."""

from dataclasses import dataclass
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import ValidationError

from blackspot.ml.study import StudyOptions


@dataclass(frozen=True)
class OptionField:
    name: str
    description: str
    type: type
    """Of one value: bool, int, float, Path or str, or whatever else pydantic reads from text."""
    choices: tuple[Any, ...]
    is_repeated: bool
    is_pairs: bool
    """Repeated values of the form KEY=VALUE."""
    default: Any
    is_required: bool

    def value(self, given: Any) -> Any:
        """What the options model takes for what the user typed."""
        if self.is_pairs:
            return {key.strip(): value.strip() for key, _, value in (pair.partition("=") for pair in given)}
        if self.is_repeated:
            return [self._one(item) for item in given]
        return self._one(given)

    def _one(self, given: Any) -> Any:
        if self.type is Path:
            return Path(given).expanduser().absolute()
        return next((choice for choice in self.choices if str(choice) == given), given)


def _bare(annotation: Any) -> Any:
    if get_origin(annotation) in (Union, UnionType, Annotated):
        return _bare(next(arg for arg in get_args(annotation) if arg is not NoneType))
    return annotation


def option_fields(options: type[StudyOptions]) -> list[OptionField]:
    """The study's own options first, then those that all studies have."""
    fields = []
    for name, field in options.model_fields.items():
        single = _bare(field.annotation)
        container = get_origin(single)
        if is_repeated := container in (list, tuple, set, frozenset, dict):
            single = str if container is dict else _bare(get_args(single)[0])
        choices = get_args(single) if get_origin(single) is Literal else ()
        default = None if field.is_required() else field.get_default(call_default_factory=True)
        about = (name, field.description or "", str if choices else single, choices)
        fields.append(OptionField(*about, is_repeated, container is dict, default, field.is_required()))
    return sorted(fields, key=lambda field: field.name in StudyOptions.model_fields)


def complaint(options: type[StudyOptions], given: dict[str, Any]) -> tuple[str, str] | None:
    """The first thing wrong with these values: the option's name, which is empty if several clash, and the fault."""
    try:
        options.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        return str(next(iter(error["loc"]), "")), error["msg"].removeprefix("Value error, ")
    return None
