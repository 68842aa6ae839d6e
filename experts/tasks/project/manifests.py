"""What a project's own files say of its dependencies and tools. Any of them may be malformed."""

import hashlib
import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from pydantic import JsonValue

REQUIREMENT_FILES = ("requirements.txt", "requirements-dev.txt", "requirements-test.txt")
PYTHON_FILES = ("pyproject.toml", "setup.py", "setup.cfg", *REQUIREMENT_FILES)
NODE_FILES = ("package.json", "package-lock.json")
FOR_DEVELOPMENT = ("dev", "test", "tests", "testing", "lint", "typing")
# They are parsed in the server's process.
LARGEST_PARSED = 2**19


def parsed(parse: Callable[[str], JsonValue], content: bytes) -> JsonValue:
    """None for a malformed file. The project's own tools will say what is wrong with it."""
    try:
        return parse(content.decode("utf-8-sig")) if len(content) <= LARGEST_PARSED else None
    except (ValueError, RecursionError):
        return None


def table(value: JsonValue, *keys: str) -> dict[str, JsonValue]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def texts(value: JsonValue) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []


@dataclass(frozen=True)
class Manifests:
    files: dict[str, bytes]

    @cached_property
    def pyproject(self) -> dict[str, JsonValue]:
        return table(parsed(tomllib.loads, self.files.get("pyproject.toml", b"")))

    @cached_property
    def package(self) -> dict[str, JsonValue]:
        return table(parsed(json.loads, self.files.get("package.json", b"")))

    @property
    def is_workspace(self) -> bool:
        return bool(self.package.get("workspaces"))

    @property
    def test_script(self) -> str:
        """What `npm init` writes only fails."""
        script = str(table(self.package, "scripts").get("test", ""))
        return "" if "no test specified" in script else script

    @property
    def node_packages(self) -> list[str]:
        return [*table(self.package, "dependencies"), *table(self.package, "devDependencies")]

    @property
    def python_requirements(self) -> list[str]:
        """Those of pyproject.toml."""
        project = table(self.pyproject, "project")
        extras = table(project, "optional-dependencies"), table(self.pyproject, "dependency-groups")
        groups = [each.get(name) for each in extras for name in FOR_DEVELOPMENT]
        return [line for group in (project.get("dependencies"), *groups) for line in texts(group)]

    @property
    def pip_arguments(self) -> list[str]:
        named = [f"--requirement={name}" for name in REQUIREMENT_FILES if name in self.files]
        built = "setup.py" in self.files or table(self.pyproject, "tool", "poetry")
        return [*named, *(["--editable=."] if built else []), *self.python_requirements]

    def digest(self, names: tuple[str, ...]) -> str:
        contents = b"\0".join(self.files.get(name, b"") for name in names)
        return hashlib.sha256(contents).hexdigest()[:16]

    def declares(self, module: str) -> bool:
        """Whether a dependency goes by that name, as PyYAML does by `yaml`."""
        listed = [self.files.get(name, b"").decode(errors="replace") for name in REQUIREMENT_FILES]
        lines = [*self.python_requirements, *self.node_packages, *"\n".join(listed).splitlines()]
        wanted = module.lower().replace("_", "-")
        names = (re.split(r"[^\w@/.-]", line.lower())[0].replace("_", "-") for line in lines)
        usual = {wanted, f"py{wanted}", f"python-{wanted}"}
        return any(name.partition("/")[0] in usual for name in names)
