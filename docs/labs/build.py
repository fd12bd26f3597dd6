"""Write the students' notebooks from source/, or with --solutions the lecturer's."""

import argparse
import json
import re
from pathlib import Path

HERE = Path(__file__).parent
SOURCES = sorted(HERE.glob("source/*.py"))
CELL = re.compile(r"^# %%( \[markdown\])?\n", re.M)
SOLUTION = re.compile(r"^( *)# solution\n(.*?)^\1# end\n", re.M | re.S)
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


def placeholder(solution: re.Match[str]) -> str:
    """A function's body gives way to an error, and a value outside any function to `...`."""
    indent, code = solution.groups()
    names = re.findall(r"^(\w+) = ", code, re.M)
    lines = [f"{indent}raise NotImplementedError"] if indent else [f"{n} = ..." for n in names]
    return "".join(f"{line}  # Your answer goes here.\n" for line in lines)


def notebook(source: Path, solutions: bool = False) -> str:
    """The text of one lab's notebook. What stands before the source's first cell is left out."""
    _, *parts = CELL.split(source.read_text(encoding="utf-8"))
    cells = []
    for is_markdown, text in zip(parts[::2], parts[1::2], strict=True):
        for_students = "# *Your answer goes here.*\n" if is_markdown else placeholder
        text = SOLUTION.sub(r"\2" if solutions else for_students, text)
        if re.search(r"# (solution|end)\s*$", text, re.M):
            raise SystemExit(f"{source.name} has a marker with no partner in:\n{text}")
        if is_markdown:
            cell, text = {"cell_type": "markdown"}, re.sub(r"^# ?", "", text, flags=re.M)
        else:
            cell = {"cell_type": "code", "execution_count": None, "outputs": []}
        lines = text.strip().splitlines(keepends=True)
        cells.append(cell | {"id": f"cell-{len(cells) + 1}", "metadata": {}, "source": lines})
    document = {"cells": cells, "metadata": METADATA, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(document, indent=1, sort_keys=True, ensure_ascii=False) + "\n"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solutions", type=Path, metavar="FOLDER", help="where to write them")
    solutions = parser.parse_args(arguments).solutions
    if solutions and solutions.resolve() == HERE.resolve():
        parser.error("The students' notebooks are in that folder. Choose another.")
    folder = solutions or HERE
    folder.mkdir(parents=True, exist_ok=True)
    for source in SOURCES:
        path = folder / f"{source.stem}.ipynb"
        path.write_text(notebook(source, bool(solutions)), encoding="utf-8", newline="\n")
        print(path)


if __name__ == "__main__":
    main()
