"""The functions. A Python function's name, annotations and docstring declare all about one."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated, TypeVar, get_args, get_origin

from bitable.formula.arguments import PLAIN, Reader
from bitable.formula.values import Run, Value

Body = TypeVar("Body", bound=Callable[..., object])

Shortcut = tuple[type, Callable[..., Value]]

PACKAGE = "bitable.formula.functions"
MAX_ARGUMENTS = 255
REQUIRED = inspect.Parameter.empty


@dataclass(frozen=True)
class Parameter:
    name: str
    reader: Reader
    default: object


@dataclass(frozen=True)
class Function:
    name: str
    body: Callable[..., object]
    parameters: tuple[Parameter, ...]
    repeated: Parameter | None
    returns: object
    # The arguments from which the result takes its type.
    like: slice | None
    # How many of the repeated arguments make a group, and how many there must be.
    group: int
    fewest: int
    # What to do with the list of arguments when all are of one type.
    shortcut: Shortcut | None

    @property
    def lazy(self) -> bool:
        """It gets its arguments compiled, and evaluates only those it needs."""
        return self.returns == Run

    @property
    def signature(self) -> str:
        names = [p.name if p.default is REQUIRED else f"[{p.name}]" for p in self.parameters]
        if self.repeated:
            more = self.repeated.name.replace("_and_", ", ") + ", …"
            names.append(more if self.fewest else f"[{more}]")
        return f"{self.name}({', '.join(names)})"

    def accepts(self, count: int) -> bool:
        extra = count - len(self.parameters)
        if self.repeated:
            return extra >= self.fewest and extra % self.group == 0 and count <= MAX_ARGUMENTS
        return extra <= 0 and all(p.default is not REQUIRED for p in self.parameters[count:])

    def parameter(self, index: int) -> Parameter:
        if self.repeated and index >= len(self.parameters):
            return self.repeated
        return self.parameters[index]


REGISTERED: dict[str, Function] = {}
# Further modules of functions, which load with the built-in ones.
MODULES: list[str] = []


def function(
    *aliases: str,
    like: slice | None = None,
    group: int = 1,
    fewest: int = 1,
    shortcut: Shortcut | None = None,
) -> Callable[[Body], Body]:
    """Registers `stdev_s` as STDEV.S, and `and_` as AND."""

    def register(body: Body) -> Body:
        signature = inspect.signature(body)
        parameters, repeated = [], None
        for each in signature.parameters.values():
            parameter = Parameter(each.name.rstrip("_"), reader_for(each.annotation), each.default)
            if each.kind is each.VAR_POSITIONAL:
                repeated = parameter
            else:
                parameters.append(parameter)
        returns = signature.return_annotation
        for name in (body.__name__.rstrip("_").replace("_", ".").upper(), *aliases):
            REGISTERED[name] = Function(
                name, body, tuple(parameters), repeated, returns, like, group, fewest, shortcut
            )
        return body

    return register


def reader_for(annotation: object) -> Reader:
    if annotation == Run:
        return Reader(lambda value: value)
    if get_origin(annotation) is Annotated:
        reader: Reader = get_args(annotation)[1]
        return reader
    return PLAIN.get(annotation) or reader_for(get_args(annotation)[0])  # X | None


@cache
def functions() -> dict[str, Function]:
    for category in iter_modules(import_module(PACKAGE).__path__):
        import_module(f"{PACKAGE}.{category.name}")
    for name in MODULES:
        import_module(name)
    return REGISTERED


@dataclass(frozen=True)
class Entry:
    name: str
    signature: str
    help: str
    category: str


def catalogue() -> list[Entry]:
    return [
        Entry(name, each.signature, each.body.__doc__ or "", each.body.__module__.split(".")[-1])
        for name, each in sorted(functions().items())
    ]
