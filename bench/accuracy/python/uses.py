"""Compares the uses in a dump with jedi's, line by line and within files too.

    bunner-kb dump --root TREE | python3 uses.py TRUTH.tsv

Recall is the share of jedi's answers for which the graph has an edge on that line. Precision is the share of the
graph's edges that jedi confirms, leaving out the names for which it has no answer. It exits 1 under 0.97.
"""

import sys
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

FLOOR = 0.97
SHOWN = 40
# A file, a line and the last part of a declaration's name.
Site = tuple[str, int, str]


def last_name(key: str) -> str:
    """Returns "get" for symbol:a.py#Store.get."""
    return key.rpartition("#")[2].rpartition(".")[2]


def read_edges(lines: Iterable[str], declarations: set[str]) -> dict[Site, set[str]]:
    """Returns the declarations to which the graph leads from each site, fixtures aside: no expression names those."""
    rows = [line.rstrip("\n").split("\t") for line in lines]
    judged = declarations - {row[1] for row in rows if row[0] == "entity" and '"fixture":true' in row[-1]}
    edges: dict[Site, set[str]] = defaultdict(set)
    for row in rows:
        if row[0] == "evidence" and row[3] in {"call", "new", "type", "use", "extends"} and row[4] in judged:
            file, _, numbers = row[5].rpartition(":")
            for number in numbers.split(","):
                edges[file, int(number), last_name(row[4])].add(row[4])
    return edges


def main() -> int:
    """Prints precision, recall and some of the disagreements."""
    rows = [line.split("\t") for line in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()]
    silent = {(row[1], int(row[3]), row[2]) for row in rows if row[0] == "silent"}
    truth: dict[Site, set[str]] = defaultdict(set)
    for row in rows:
        if row[0] == "site":
            truth[row[1], int(row[3]), last_name(row[2])].add(row[2])
    said = read_edges(sys.stdin, {row[2] for row in rows if row[0] == "decl"})
    agreed = {site for site in truth if truth[site] & said.get(site, set())}
    unjudged = (said.keys() & silent) - agreed
    missed, invented = truth.keys() - agreed, said.keys() - agreed - unjudged
    precision, recall = len(agreed) / max(1, len(agreed) + len(invented)), len(agreed) / max(1, len(truth))
    print(f"sites {len(truth)} precision {precision:.3f} recall {recall:.3f}, and {len(unjudged)} where jedi has no answer")
    for label, sites, keys in ("invented", invented, said), ("missed", missed, truth):
        for site in sorted(sites)[:SHOWN]:
            print(f"  {label} {site[0]}:{site[1]}", *sorted(keys[site]))
    return int(min(precision, recall) < FLOOR)


if __name__ == "__main__":
    sys.exit(main())
