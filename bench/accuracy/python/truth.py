"""Prints what ast and jedi know about a tree, in the rows that ../truth.ts describes.

    python3 truth.py TREE [IMPORT_ROOT...]

Two more kinds of row are for uses.py, and the scorer passes over them:

    site    FILE  KEY   LINE   a name on that line leads to that declaration, in any file
    silent  FILE  NAME  LINE   jedi has no answer for that name

Tests have keys of their own, so what is named like one is left out as a target. declarations.py covers those.
"""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jedi

from declarations import Function, declared, parse

TEST_FILE = re.compile(r"(^|/)(tests?/|test_[^/]*$|tests\.py$)|_test\.py$")
TEST_NAME = re.compile(r"(^|\.)test[^.]*$|^[^.]*Test[^.]*$")
# A file and a line, with the last part of the name that is declared there.
Place = tuple[str, int, str]


def is_test(name: str, node: ast.AST) -> bool:
    """Tells whether a definition in a test file is named like a test, and is no fixture."""
    if not isinstance(node, Function | ast.ClassDef) or any("fixture" in ast.unparse(d) for d in node.decorator_list):
        return False
    return bool(TEST_NAME.search(name))


def own_lines(node: ast.stmt | ast.expr) -> range:
    """Returns the lines on which a declaration's name is no use of it by another."""
    if isinstance(node, Function):
        return range(min(part.lineno for part in (node, *node.decorator_list)), (node.end_lineno or node.lineno) + 1)
    return range(node.lineno, node.lineno + 1)


@dataclass(frozen=True)
class Target:
    """A declaration in the tree."""

    file: str
    name: str
    node: ast.stmt | ast.expr

    @property
    def key(self) -> str:
        """The key of its entity."""
        return f"symbol:{self.file}#{self.name}"


class Truth:
    """Collects the rows of one tree."""

    def __init__(self, root: Path, import_roots: list[str]) -> None:
        self.root = root
        self.rows: set[tuple[str, ...]] = set()
        self.silent: set[tuple[str, int, int]] = set()
        self.own_lines: set[tuple[str, str, int]] = set()
        self.trees: dict[str, ast.Module] = {}
        self.targets: dict[Place, Target] = {}
        self.members: dict[tuple[str, str], Target] = {}
        project = jedi.Project(root, added_sys_path=[str(root / folder) for folder in import_roots])
        for path in sorted(root.rglob("*.py")):
            if tree := parse(path):
                self.trees[path.relative_to(root).as_posix()] = tree
        self.scripts = {file: jedi.Script(path=root / file, project=project) for file in self.trees}
        self.lines = {file: (root / file).read_bytes().splitlines() for file in self.trees}
        for file, tree in self.trees.items():
            declarations = list(declared(tree.body))
            first = dict(sorted(declarations, key=lambda d: (isinstance(d[1], ast.Attribute), d[1].lineno), reverse=True))
            for name, node in declarations:
                if not (TEST_FILE.search(file) and is_test(name, node)):
                    target = Target(file, name, node)
                    self.targets[file, node.lineno, name.rpartition(".")[2]] = self.members[file, name] = target
                    self.rows.add(("decl", file, target.key))
                    if not isinstance(node, ast.Attribute) or first[name] is node:
                        self.own_lines.update((target.key, file, line) for line in own_lines(node))

    def goto(self, file: str, line: int, end: int) -> Iterator[tuple[Place, str]]:
        """Yields the places in the tree, with their kinds, of the name that ends at a byte of a line."""
        column = len(self.lines[file][line - 1][:end].decode(errors="replace"))
        try:
            found = self.scripts[file].goto(line, column, follow_imports=True)
        except (ValueError, AttributeError, RecursionError) as error:
            print(f"{file}:{line}: jedi failed: {error!r}", file=sys.stderr)
            found = []
        if not found:
            self.silent.add((file, line, end))
        for name in found:
            if name.module_path and name.module_path.is_relative_to(self.root):
                yield (name.module_path.relative_to(self.root).as_posix(), name.line, name.name), name.type

    def named(self, file: str, node: ast.expr | ast.alias) -> list[Target]:
        """Returns the declarations that an expression's last name leads to."""
        places = self.goto(file, node.end_lineno or node.lineno, node.end_col_offset or 0)
        return [self.targets[place] for place, kind in places if place in self.targets and kind not in {"module", "param"}]

    def modules(self, file: str, line: int, end: int) -> list[str]:
        """Returns the files of the module whose name ends at a byte of a line."""
        return [place[0] for place, kind in self.goto(file, line, end) if kind == "module" and place[0] in self.trees]

    def imports(self, file: str, node: ast.Import | ast.ImportFrom) -> None:
        """Adds the module that each name of an import statement is, or else is taken from."""
        for alias in node.names:
            loaded = self.modules(file, alias.lineno, alias.col_offset + len(alias.name)) if alias.name != "*" else []
            if isinstance(node, ast.ImportFrom):
                self.rows.update(("mention", file, target.key) for target in self.named(file, alias))
                loaded = [m for m in loaded if m.removesuffix(".py").removesuffix("/__init__").endswith(alias.name)]
                end = node.col_offset + len("from ") + node.level + len(node.module or "")
                if not loaded and node.module is None:  # jedi has no name to start from in "from . import x"
                    package = (Path(file).parents[node.level - 1] / "__init__.py").as_posix()
                    loaded = [package] if package in self.trees else []
                loaded = loaded or self.modules(file, node.lineno, end)
            self.rows.update(("import", file, module) for module in loaded if module != file)

    def bases(self, file: str, node: ast.ClassDef) -> Iterator[Target]:
        """Yields the direct bases of a class that are classes of the tree."""
        for base in node.bases:
            for target in self.named(file, base.value if isinstance(base, ast.Subscript) else base):
                if isinstance(target.node, ast.ClassDef) and target.node is not node:
                    yield target

    def inherited(self, base: Target, name: str) -> Target | None:
        """Returns the member that a class has or inherits, depth first."""
        if own := self.members.get((base.file, f"{base.name}.{name}")):
            return own
        above = self.bases(base.file, base.node) if isinstance(base.node, ast.ClassDef) else []
        return next(filter(None, (self.inherited(ancestor, name) for ancestor in above)), None)

    def overrides(self, owner: Target, node: ast.ClassDef) -> None:
        """Adds the members of other files that those in the body of a class override."""
        names = {name for name, _ in declared(node.body) if "." not in name} - {"__init__", "__new__", "__post_init__"}
        for base in self.bases(owner.file, node):
            for name in names:
                if (found := self.inherited(base, name)) and found.file != owner.file:
                    self.rows.add(("override", owner.file, found.key))

    def references(self, file: str) -> None:
        """Adds the rows of every import and name in a file."""
        nodes = list(ast.walk(self.trees[file]))
        called = {node.func for node in nodes if isinstance(node, ast.Call)}
        for node in nodes:
            if isinstance(node, ast.Import | ast.ImportFrom):
                self.imports(file, node)
            elif isinstance(node, ast.Name | ast.Attribute):
                self.use(file, node, called=node in called)

    def use(self, file: str, node: ast.Name | ast.Attribute, *, called: bool) -> None:
        """Adds the rows of one name."""
        line, targets = node.end_lineno or node.lineno, self.named(file, node)
        if (file, line, node.end_col_offset) in self.silent:
            self.rows.add(("silent", file, node.id if isinstance(node, ast.Name) else node.attr, str(line)))
        for target in targets:
            is_call = called and isinstance(target.node, Function)
            if target.file != file:
                self.rows.add(("name" if "." not in target.name else "call" if is_call else "mention", file, target.key))
            # A declaration is no use of itself, and neither is recursion.
            stored = isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
            if not stored and (target.key, file, line) not in self.own_lines:
                self.rows.add(("site", file, target.key, str(line)))


def main() -> None:
    """Prints the rows, sorted."""
    truth = Truth(Path(sys.argv[1]).resolve(), sys.argv[2:])
    for file in truth.trees:
        truth.references(file)
    for target in truth.targets.values():
        if isinstance(target.node, ast.ClassDef):
            truth.overrides(target, target.node)
    for row in sorted(truth.rows):
        print(*row, sep="\t")


if __name__ == "__main__":
    main()
