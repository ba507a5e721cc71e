"""Prints every line on which scip-python sees a declaration of a tree named, in rows of FORM, KEY, FILE and LINE.

    python3 sites.py TREE index.scip > sites.tsv

    decl     a declaration other than a test        name    a top-level declaration is used
    import   it is named in an import               member  a member is used
    keyword  a field is set by a keyword argument   open    the line is not judged for this name; KEY is the name

A name is open where scip-python has no answer: an attribute or a keyword that it does not resolve, and the
fixtures and hooks of tests. The interpreter must be new enough to parse the tree.
"""

import ast
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import scip
from declarations import Function, declared, parse

Row = tuple[str, str, str, int]
# A global symbol ends in its module, a slash, and names that each end in "#", "." or "()."
SYMBOL = re.compile(r"\S+ \S+ \S+ \S+ `?([\w.-]+)`?/((?:\w+(?:#|\.|\(\)\.))+|__init__:)")
HOOK = re.compile("(async)?(setup|teardown)", re.IGNORECASE)


def split(symbol: str) -> tuple[str, str]:
    """Returns the module and the dotted name of a symbol, or empty ones for a local or a parameter."""
    match = SYMBOL.fullmatch(symbol)
    if not match:
        return "", ""
    # The name of an annotated variable may come twice.
    return match[1], ".".join(re.findall(r"\w+", re.sub(r"^(\w+\.)\1$", r"\1", match[2])))


def is_test(node: ast.AST) -> bool:
    """Tells whether a node of a test file is a case, or a class that holds one."""
    if isinstance(node, ast.ClassDef):
        return "Test" in node.name and any(map(is_test, node.body))
    return isinstance(node, Function) and node.name.startswith("test") and "fixture" not in str(decorators(node))


def decorators(function: Function) -> list[str]:
    """Returns the decorators of a function as written."""
    return [ast.unparse(decorator) for decorator in function.decorator_list]


class Source:
    """One file, with what it declares and what scip-python found in it."""

    def __init__(self, file: str, path: Path, tree: ast.Module, occurrences: list[scip.Occurrence]) -> None:
        self.file = file
        self.tree = tree
        self.lines = path.read_text(errors="replace").split("\n")
        self.occurrences = occurrences
        # The line of the first declaration of each dotted name.
        self.declared: dict[str, int] = {}
        for name, node in sorted(declared(tree.body), key=lambda d: (isinstance(d[1], ast.Attribute), d[1].lineno)):
            if not ("test" in file and is_test(node)):
                self.declared.setdefault(name, node.lineno)

    def text(self, at: scip.Occurrence) -> str:
        """Returns the text of an occurrence."""
        return self.lines[at.line - 1].encode("utf-16-le")[2 * at.start : 2 * at.end].decode("utf-16-le", "replace")

    def words(self) -> Iterator[tuple[str, str, int]]:
        """Yields the form, the name and the line of each word that may mean a declaration."""
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Name):
                yield "name", node.id, node.lineno
            elif isinstance(node, ast.Attribute):
                yield "member", node.attr, node.end_lineno or node.lineno
            elif isinstance(node, ast.keyword) and node.arg:
                yield "keyword", node.arg, node.lineno
            elif isinstance(node, ast.alias):
                yield "import", node.name, node.lineno
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
                yield "string", node.value, node.lineno
            elif isinstance(node, Function) and (node.name.startswith("test") or "fixture" in str(decorators(node))):
                yield from (("fixture", p.arg, p.lineno) for p in ast.walk(node.args) if isinstance(p, ast.arg))


def rows(source: Source, modules: dict[str, list[Source]]) -> Iterator[Row]:
    """Yields the rows of one file."""
    file = source.file
    for name, line in source.declared.items():
        yield "decl", f"symbol:{file}#{name}", file, line
    words = list(source.words())
    forms = {(name, line): form for form, name, line in words}
    unanswered = Counter((name, line) for form, name, line in words if form != "name")
    plain = {(node.lineno, node.col_offset) for node in ast.walk(source.tree) if isinstance(node, ast.Name)}
    aliases = {node.asname for node in ast.walk(source.tree) if isinstance(node, ast.alias)}
    functions = [node for node in ast.walk(source.tree) if isinstance(node, Function)]
    nested = {f.name for outer in functions for f in ast.walk(outer) if isinstance(f, Function) and f is not outer}
    # scip-python takes some variables of a module for locals.
    first = [at for at in source.occurrences if source.declared.get(source.text(at)) == at.line]
    mistaken = {at.symbol for at in first if at.symbol.startswith("local ")}
    for at in set(source.occurrences):
        word = source.text(at).partition(" ")[0]
        if at.symbol in mistaken:
            yield "open", word, file, at.line
        form = forms.get((word, at.line))
        module, name = split(at.symbol)
        if name.rpartition(".")[2] != word and word not in aliases:
            continue  # for a member such as __doc__, scip-python gives the class
        if "." in name and word in nested and form != "member":
            continue  # it takes a function inside a method for a method
        # For an attribute with the name of a built-in, such as x.type, it gives the built-in.
        if (at.line, at.start) not in plain and (module, name) != ("builtins", word):
            unanswered[word, at.line] -= 1
        homes = [home for home in modules.get(module, []) if name in home.declared]
        if not homes:
            continue
        home = max(homes, key=lambda candidate: len(os.path.commonprefix([candidate.file, file])))
        if home is source and home.declared[name] == at.line:
            yield "open", word, file, at.line  # it may also set the attribute of an ancestor
        elif form in ("import", "keyword"):
            yield form, f"symbol:{home.file}#{name}", file, at.line
        else:
            yield "member" if "." in name else "name", f"symbol:{home.file}#{name}", file, at.line
    for form, name, line in words:
        if unanswered[name, line] > 0 or form == "fixture":
            yield "open", name, file, line
        if form == "keyword" and "__" in name:  # a lookup of Django
            yield "open", name.partition("__")[0], file, line


def unspelled(sources: list[Source]) -> Iterator[Row]:
    """Yields open rows for what a runner calls for a test that does not name it: hooks and some fixtures."""
    names = {
        node.name
        for source in sources
        for node in ast.walk(source.tree)
        if isinstance(node, Function) and (HOOK.match(node.name) or re.search("autouse=|name=", str(decorators(node))))
    }
    for source in sources:
        for node in ast.walk(source.tree):
            if is_test(node) or isinstance(node, Function) and "fixture" in str(decorators(node)):
                yield from (("open", name, source.file, vars(node)["lineno"]) for name in names)


def main() -> None:
    """Prints the rows of all files."""
    root = Path(sys.argv[1])
    modules: dict[str, list[Source]] = {}
    for file, occurrences in scip.read(Path(sys.argv[2]).read_bytes()).items():
        tree = parse(root / file)
        if tree and occurrences and not file.startswith(".."):
            # The first occurrence is that of the module itself.
            modules.setdefault(split(occurrences[0].symbol)[0], []).append(Source(file, root / file, tree, occurrences))
    sources = [source for namesakes in modules.values() for source in namesakes]
    found = {row for source in sources for row in rows(source, modules)}
    for row in sorted(found.union(unspelled(sources))):
        print(*row, sep="\t")


if __name__ == "__main__":
    main()
