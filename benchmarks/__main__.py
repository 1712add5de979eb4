"""Time lazytensor against its peers and a plain copy, and print the results as Markdown."""

import argparse
import sys
from pathlib import Path

from benchmarks import report, runner, system
from benchmarks.cases import CASES, GROUPS, Case
from benchmarks.contenders import PEERS
from benchmarks.display import markdown_table
from benchmarks.results import Results


def _peer_list(text: str) -> list[str]:
    peers = [] if text == "none" else text.split(",")
    if unknown := [peer for peer in peers if peer not in PEERS]:
        raise argparse.ArgumentTypeError(f"no peer {unknown[0]!r}; choose from {', '.join(PEERS)}")
    return peers


def _build_directory(text: str) -> Path:
    if not Path(text, "lazytensor", "__init__.py").is_file():
        raise argparse.ArgumentTypeError(f"{text} holds no lazytensor package")
    return Path(text)


def _parser() -> argparse.ArgumentParser:
    parser = system.parser("benchmarks", __doc__)
    add = parser.add_argument
    add("--group", action="append", choices=GROUPS, help="only this group; may be repeated")
    add("--case", action="append", metavar="TEXT", help="only cases with TEXT in their name or job")
    add(
        "--peers",
        type=_peer_list,
        default=list(PEERS),
        metavar="A,B|none",
        help=f"from {', '.join(PEERS)}; default: all",
    )
    add(
        "--against",
        type=_build_directory,
        metavar="PATH",
        help="also time the lazytensor in this directory, which holds its compiled extensions too",
    )
    add("--json", type=Path, metavar="FILE", help="save the results")
    add("--load", type=Path, metavar="FILE", help="print saved results instead of running")
    add("--list", action="store_true", help="name the cases instead of running")
    return parser


def _select(groups: list[str] | None, texts: list[str] | None) -> list[Case]:
    return [
        case
        for case in CASES.values()
        if (not groups or case.group in groups)
        and (not texts or any(text in case.name or text in case.description for text in texts))
    ]


def main() -> int:
    """Run the command, and return 1 if a contender failed or gave a wrong result."""
    parser = _parser()
    args = parser.parse_args()
    cases = _select(args.group, args.case)
    if not cases:
        parser.error("no case matches; --list names them")
    if args.list:
        rows = ([case.group, case.name, case.description] for case in cases)
        print(markdown_table(["group", "case", "job"], rows))
        return 0
    if args.load:
        results = Results.load(args.load)
        results.rows = [row for row in results.rows if CASES.get(row.name) in cases]
    else:
        results = runner.run(
            cases,
            args.peers,
            against=args.against,
            turns=args.turns,
            threads=args.threads,
            allocator=args.allocator,
        )
    print(report.render(results))
    if args.json:
        results.save(args.json)
    return 1 if results.failures else 0


if __name__ == "__main__":
    sys.exit(main())
