"""The base of every record that is read from a file."""

from typing import Annotated, Any, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, ConfigDict, ValidationError, model_validator

from surefoot_core.errors import SurefootError

RecordT = TypeVar("RecordT", bound=BaseModel)


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("the lower bound must come first")
    return bounds


Range = Annotated[tuple[float, float], AfterValidator(_ordered)]
Vector = tuple[float, float, float]


def _choices(annotation: Any) -> list[Any]:
    return [choice for part in get_args(annotation) for choice in get_args(part) or [part]]


class Record(BaseModel):
    """Frozen, finite, and with no key that it does not know."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _check_as_typed(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        fields, checked = cls.model_fields, dict(given)
        for key, value in given.items():
            if key not in fields:
                raise ValueError(f"unknown key {key!r}; valid keys: {', '.join(fields)}")
            if isinstance(value, bool) and fields[key].annotation is not bool:
                raise ValueError(f"`{key}` cannot be {str(value).lower()}")  # Python would count it as a number.
            if isinstance(value, str) and value.lower() in _choices(fields[key].annotation):
                checked[key] = value.lower()
        return checked


def explain(error: ValidationError) -> str:
    """The first problem, on one line."""
    first = error.errors()[0]
    where = ".".join(str(part) for part in first["loc"])
    if first["type"].startswith("missing"):
        return f"`{where}` is missing; add it"
    problem = first["msg"].removeprefix("Value error, ")
    if isinstance(first["input"], str | int | float):
        problem += f", not {first['input']!r:.60}"
    return f"`{where}`: {problem}" if where else problem


def parse(record: type[RecordT], given: object, source: object) -> RecordT:
    """Validate `given`, which came from `source`."""
    try:
        return record.model_validate(given)
    except ValidationError as error:
        raise SurefootError(f"{source}: {explain(error)}") from error
