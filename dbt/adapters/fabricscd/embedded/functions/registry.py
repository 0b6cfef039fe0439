"""The table of scalar functions. A function's Python signature is its T-SQL signature."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from ..errors import Error, not_on_fabric, unsupported
from ..translate.values import Value

Rule = TypeVar("Rule", bound=Callable[..., Value])
FUNCTIONS: dict[str, Callable[[list[Value]], Value]] = {}
ABSENT_FROM_FABRIC = ("XACT_STATE", "COL_LENGTH")


def check_count(name: str, count: int, least: int, most: int) -> None:
    if not least <= count <= most:
        wanted = least if least == most else f"{least} to {most}"
        raise Error(174, f"The {name.lower()} function requires {wanted} argument(s).")


def checked(name: str, rule: Callable[..., Value]) -> Callable[[list[Value]], Value]:
    parameters = inspect.signature(rule).parameters.values()
    positional = [each for each in parameters if each.kind == each.POSITIONAL_OR_KEYWORD]
    least = sum(each.default is each.empty for each in positional)
    variadic = any(each.kind == each.VAR_POSITIONAL for each in parameters)

    def call(arguments: list[Value]) -> Value:
        check_count(name, len(arguments), least, 254 if variadic else len(positional))
        return rule(*arguments)

    return call


def function(name: str, *settings: object) -> Callable[[Rule], Rule]:
    """Register a rule under a T-SQL name. Any `settings` are passed before the arguments."""

    def register(rule: Rule) -> Rule:
        FUNCTIONS[name] = checked(name, partial(rule, *settings))
        return rule

    return register


def find(name: str) -> Callable[[list[Value]], Value]:
    if name in ABSENT_FROM_FABRIC:
        raise not_on_fabric(f"The function {name}")
    if name not in FUNCTIONS:
        raise unsupported(f"the function {name}")
    return FUNCTIONS[name]


def constant_text(value: Value, what: str) -> str:
    if not isinstance(value.constant, str):
        raise unsupported(f"{what} that is not a text constant")
    return value.constant


def invalid_argument(value: Value, name: str) -> Error:
    return Error(8116, f"Argument data type {value.type.name} is invalid for the {name} function.")
