"""Compares the tables and classes that bench/accuracy/sqlread prints with sqlglot's.

Usage: queries.py DIALECT < lines. A folder named after a database overrides DIALECT for the files in it.
"""

import json
import logging
import sys
from collections import Counter

import sqlglot
from sqlglot import exp

FOLDERS = {"postgres": "postgres", "mysql": "mysql", "sqlite": "sqlite", "oracle": "oracle", "sql-server": "tsql"}
QUERIES = (exp.Query, exp.Insert, exp.Update, exp.Delete, exp.Merge)


def dialect_of(file: str, default: str) -> str:
    folders = reversed(file.split("/")[:-1])
    return next((name for folder in folders for mark, name in FOLDERS.items() if folder.startswith(mark)), default)


def is_cte(table: exp.Table) -> bool:
    """Whether a name is that of a common table expression in scope."""
    node, own = table.parent, table.find_ancestor(exp.CTE)
    while node is not None and not table.db:
        clause = node.args.get("with_")
        for cte in clause.expressions if clause else []:
            if cte is own and not clause.recursive and not isinstance(cte.this, exp.Union):
                break
            if cte.alias.lower() == table.name.lower():
                return True
        node = node.parent
    return False


def is_repeated(target: exp.Expression) -> bool:
    """Whether the target of an UPDATE or DELETE only points at a table of its FROM, as on SQL Server and MySQL."""
    change = target.parent
    if not isinstance(change, (exp.Update, exp.Delete)) or target.alias or target.arg_key not in ("this", "tables"):
        return False
    others = [t for t in change.find_all(exp.Table) if t is not target and not t.find_ancestor(exp.Select)]
    return any(t.alias_or_name.lower() == target.name.lower() and t.arg_key != "tables" for t in others)


def tables(tree: exp.Expression) -> list[str]:
    """The tables as the index spells them: no common table expression, alias, function or default schema."""
    found = set()
    for table in tree.find_all(exp.Table):
        name, schema = table.name.lower(), table.db.lower()
        if not isinstance(table.this, exp.Identifier) or name == "dual" or table.find_ancestor(exp.Lock):
            continue
        if not is_cte(table) and not is_repeated(table):
            found.add(name if schema in ("", "public", "dbo", "main") else ".".join(p.name.lower() for p in table.parts))
    return sorted(found)


def unit(tree: exp.Expression) -> str:
    """One plus the inner joins. A comma is one, and so is the FROM of an UPDATE or the USING of a DELETE."""
    inner = sum(not join.side and join.kind in ("", "INNER", "STRAIGHT_JOIN") for join in tree.find_all(exp.Join))
    for change in tree.find_all(exp.Update, exp.Delete):
        if change.this and not is_repeated(change.this):  # the UPDATE of a MERGE has no target
            inner += bool(change.args.get("from_")) + len(change.args.get("using") or [])
    return ("UnitA", "UnitB", "UnitC")[min(inner, 2)]


def parse(sql: str, name: str) -> exp.Expression | None:
    dialect = sqlglot.Dialect.get_or_raise(name)
    parser = dialect.parser()
    type(parser).JOINS_HAVE_EQUAL_PRECEDENCE = False  # or SQLite's comma could not be told from CROSS JOIN
    try:
        return parser.parse(dialect.tokenize(sql), sql)[0]
    except sqlglot.errors.SqlglotError:
        return None


def main() -> int:
    logging.disable(logging.WARNING)
    counts: Counter[str] = Counter()
    for line in sys.stdin:
        ours = json.loads(line)
        tree = parse(ours["SQL"], dialect_of(ours["File"], sys.argv[1]))
        if tree is None or not isinstance(tree, QUERIES):
            counts["no query to sqlglot"] += 1
            continue
        theirs = (tables(tree), unit(tree))
        read = (ours["Tables"] or [], ours["Class"])
        verdict = "not understood" if ours["Problem"] else "agree" if read == theirs else "differ"
        counts[verdict] += 1
        if verdict != "agree":
            print(verdict, ours["File"], ours["Problem"] or f"{read}, not {theirs}", sep="\t")
    print(dict(counts))
    return int(counts["differ"] > 0)


if __name__ == "__main__":
    sys.exit(main())
