"""Compares the declarations in a dump with those that the ast module finds, both ways, members and tests included.

    bunner-kb dump --root TREE | python3 declarations.py TREE

It judges the files that the dump lists and that this interpreter can parse, and exits 1 under 0.999.
"""

import ast
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote

FLOOR = 0.999
SHOWN = 20
Function = ast.FunctionDef | ast.AsyncFunctionDef
# A dotted name, with the node that declares it.
Declaration = tuple[str, ast.stmt | ast.expr]


def parse(path: Path) -> ast.Module | None:
    """Returns the tree of a file, or None if this interpreter refuses it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return ast.parse(path.read_bytes())
        except (SyntaxError, ValueError, RecursionError):
            return None


def stores(target: ast.expr) -> Iterator[ast.expr]:
    """Yields the single targets of one that may unpack."""
    if isinstance(target, ast.Tuple | ast.List):
        for item in target.elts:
            yield from stores(item)
    elif isinstance(target, ast.Starred):
        yield from stores(target.value)
    else:
        yield target


def binds(function: Function, name: str) -> bool:
    """Tells whether a name is a parameter of a function, or is assigned by one of its statements."""
    assigned = [target for node in function.body if isinstance(node, ast.Assign) for target in node.targets]
    parameters = [node.arg for node in ast.walk(function.args) if isinstance(node, ast.arg)]
    return name in parameters or any(isinstance(target, ast.Name) and target.id == name for target in assigned)


def self_attributes(method: Function, prefix: str) -> Iterator[Declaration]:
    """Yields the attributes that a method assigns on its first parameter."""
    parameters = method.args.posonlyargs + method.args.args
    if not parameters or any(ast.unparse(d).endswith("staticmethod") for d in method.decorator_list):
        return
    receiver = parameters[0].arg
    pending: list[ast.AST] = list(method.body)
    while pending:
        node = pending.pop()
        if isinstance(node, Function) and binds(node, receiver):
            continue
        if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store):
            if isinstance(node.value, ast.Name) and node.value.id == receiver:
                yield prefix + node.attr, node
        elif not isinstance(node, ast.AugAssign):
            pending.extend(ast.iter_child_nodes(node))


def declared(nodes: Iterable[ast.AST], prefix: str = "", *, in_loop: bool = False) -> Iterator[Declaration]:
    """Yields what the statements of a module or class declare. What a loop assigns is a temporary."""
    for node in nodes:
        if isinstance(node, ast.ClassDef):
            yield prefix + node.name, node
            yield from declared(node.body, f"{prefix}{node.name}.")
        elif isinstance(node, Function):
            yield prefix + node.name, node
            if prefix:
                yield from self_attributes(node, prefix)
        elif isinstance(node, ast.Assign | ast.AnnAssign):
            for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                yield from ((prefix + n.id, n) for n in stores(target) if isinstance(n, ast.Name) and not in_loop)
        elif type(node).__name__ == "TypeAlias":  # since 3.12
            yield prefix + vars(node)["name"].id, vars(node)["name"]
        elif not isinstance(node, ast.expr):
            looping = in_loop or isinstance(node, ast.For | ast.AsyncFor | ast.While)
            yield from declared(ast.iter_child_nodes(node), prefix, in_loop=looping)


def read_dump(lines: Iterable[str]) -> tuple[dict[str, str], set[tuple[str, str]]]:
    """Returns the status of each Python file, and the file and dotted name of each symbol and test."""
    statuses: dict[str, str] = {}
    parents: dict[str, str] = {}
    names: dict[str, str] = {}
    for line in lines:
        row = line.rstrip("\n").split("\t")
        if row[0] == "file" and row[1].endswith((".py", ".pyi")):
            statuses[row[1]] = row[2]
        elif row[0] == "entity" and row[2] == "module" and row[1].endswith((".py", ".pyi")):
            statuses.setdefault(unquote(row[1].partition(":")[2]), "indexed")
        elif row[0] == "entity" and row[2] in {"symbol", "test"}:
            parents[row[1]] = row[3]
        elif row[0] == "fact" and row[3].startswith("signature:"):
            names[row[1]] = row[3].removeprefix("signature:")

    def dotted(key: str) -> str:
        return (dotted(parents[key]) + "." if parents[key] in parents else "") + names.get(key, "")

    return statuses, {(unquote(key.partition(":")[2].partition("#")[0]), dotted(key)) for key in parents}


def main() -> int:
    """Prints precision, recall and some of the disagreements."""
    root = Path(sys.argv[1])
    statuses, said = read_dump(sys.stdin)
    truth: set[tuple[str, str]] = set()
    judged: set[str] = set()
    for file in statuses:
        if tree := parse(root / file):
            judged.add(file)
            truth.update((file, name) for name, _ in declared(tree.body))
    said = {claim for claim in said if claim[0] in judged}
    agreed = len(said & truth)
    precision, recall = agreed / max(1, len(said)), agreed / max(1, len(truth))
    print(f"files {len(judged)} declarations {len(truth)} precision {precision:.5f} recall {recall:.5f}")
    refused = {(file, statuses[file]) for file in judged if statuses[file] != "indexed"}
    for label, rows in ("invented", said - truth), ("missed", truth - said), ("valid, but", refused):
        for file, name in sorted(rows)[:SHOWN]:
            print(" ", label, file, name)
    return int(min(precision, recall) < FLOOR)


if __name__ == "__main__":
    sys.exit(main())
