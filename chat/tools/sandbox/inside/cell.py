"""Runs the code on standard input as a notebook would, printing its last expression."""

import ast
import linecache
import sys
import traceback
import types

NAME = "<code>"


def run(source: str) -> None:
    linecache.cache[NAME] = (len(source), None, source.splitlines(keepends=True), NAME)
    # A module of its own, where pickle and multiprocessing look for what the code defines.
    sys.modules["__main__"] = main = types.ModuleType("__main__")
    tree = compile(source, NAME, "exec", ast.PyCF_ONLY_AST)
    assert isinstance(tree, ast.Module)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, NAME, "exec"), vars(main))
    if last:
        exec(compile(ast.Interactive([last]), NAME, "single"), vars(main))


def report(
    kind: type[BaseException], error: BaseException, trace: types.TracebackType | None
) -> None:
    while trace and trace.tb_frame.f_code.co_filename != NAME:
        trace = trace.tb_next
    traceback.print_exception(kind, error, trace)
    if isinstance(error, ModuleNotFoundError):
        advice = "Nothing can be installed here. Use the standard library."
        if error.name in ("matplotlib", "pandas", "openpyxl"):
            advice += (
                " An SVG file is shown as a chart. An admin can add AgentKit's analysis extra."
            )
        print(advice, file=sys.stderr)


if __name__ == "__main__":
    sys.excepthook = report
    sys.path[0] = ""
    run(sys.stdin.read())
