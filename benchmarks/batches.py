"""Many specs at once: the cost of each, the gain from a second worker, and memory."""

from benchmarks.measure import GAMESPEC, Figure, command

SMALL = """\
kind: tree
name: Entry {number}
players: [Entrant, Incumbent]
parameters: {{strong: {number}/10000}}
root:
  player: Entrant
  moves:
    Out: [0, 2]
    In:
      chance: {{Strong: strong, Weak: 1 - strong}}
      moves:
        Strong: [-1, 3]
        Weak: {{player: Incumbent, moves: {{Fight: [-1, -1], Share: [2, 1]}}}}
"""
HEAVY = """\
kind: tree
name: Take one, two or three
players: [First, Second]
rules:
  state: {{left: {stones}, turn: 0}}
  player: turn
  moves:
    take:
      for: {{k: 1..3}}
      when: k <= left
      next: {{left: left - k, turn: 1 - turn}}
  end:
    when: left == 0
    payoffs: [turn, 1 - turn]
"""


def folder_of(path, texts):
    path.mkdir()
    for number, text in enumerate(texts):
        (path / f"game-{number:05}.yaml").write_text(text)
    return path


def solve(path, *flags, repeats=3):
    return command([*GAMESPEC, "solve", path, "--format", "json", *flags], repeats)


def figures(scratch):
    small, large = (
        folder_of(scratch / str(count), (SMALL.format(number=n) for n in range(count)))
        for count in (1000, 10000)
    )
    single, thousand = solve(small / "game-00001.yaml", repeats=9), solve(small)
    yield Figure("1,000 small specs", thousand.seconds, "one of them", single.seconds, at_most=15)

    heavy = folder_of(scratch / "heavy", (HEAVY.format(stones=150000 + n) for n in range(8)))
    one, two = (solve(heavy, "--jobs", jobs, repeats=2) for jobs in (1, 2))
    yield Figure("8 heavy specs, two workers", two.seconds, "one worker", one.seconds, 1 / 1.7)

    saving = "--out", scratch / "results.jsonl", "--overwrite"
    few, many = (solve(folder, *saving, repeats=1).megabytes for folder in (small, large))
    yield Figure("memory for 10,000 specs, with `--out`", many, "1,000", few, 1.15, unit="MB")
