"""Running a lab's notebook as Jupyter would, and answering one of its exercises in another way."""

import ast
import json
import linecache
import runpy
from functools import cache
from pathlib import Path
from textwrap import dedent

FOLDER = Path(__file__).parents[2] / "docs" / "labs"
BUILD = runpy.run_path(str(FOLDER / "build.py"))
LABS = [source.stem for source in BUILD["SOURCES"]]


def code_cells(lab, solutions):
    document = json.loads(BUILD["notebook"](FOLDER / "source" / f"{lab}.py", solutions))
    return ["".join(cell["source"]) for cell in document["cells"] if cell["cell_type"] == "code"]


def run_cell(code, names):
    """The value that the cell shows, which is that of its last line."""
    file = f"cell-{abs(hash(code))}.py"
    linecache.cache[file] = len(code), None, code.splitlines(keepends=True), file
    tree = ast.parse(code)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, file, "exec"), names)
    return last and eval(compile(ast.Expression(last.value), file, "eval"), names)


def run(lab, solutions=True):
    """The notebook's variables, and what each cell shows. What it prints counts as shown."""
    return _run_once(lab, solutions)


@cache
def _run_once(lab, solutions):
    shown = []
    names = {"__name__": "__main__", "print": lambda *values, **_: shown.extend(values)}
    for code in code_cells(lab, solutions):
        shown.append(run_cell(code, names))
    return names, shown


def definitions(lab):
    """The solutions' functions and classes, with their imports and constants. No check is run."""
    kinds, names = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef), {}
    for code in code_cells(lab, True):
        for node in ast.parse(code).body:
            is_constant = isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant)
            if is_constant or isinstance(node, kinds):
                run_cell(ast.unparse(node), names)
    return names


def rewritten(lab, name, *changes):
    """The solution called `name`, after each (old, new) in `changes` is replaced in its code."""
    cell = next(code for code in code_cells(lab, True) if name in _defined(code))
    code = ast.get_source_segment(cell, _defined(cell)[name])
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert old in code, f"The solution {name} no longer has {old!r}."
        code = code.replace(old, new)
    return written(lab, name, code)


def written(lab, name, code):
    """What `code` defines as `name`. It can use the lab's solutions."""
    run_cell(dedent(code), names := dict(run(lab)[0]))
    return names[name]


def _defined(code):
    return {node.name: node for node in ast.parse(code).body if hasattr(node, "name")}
