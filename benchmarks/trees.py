"""Trees, against what one would write by hand. Each figure is for the whole command."""

import random
import sys

from benchmarks.measure import GAMESPEC, Figure, command
from gamespec.resources import GALLERY

LOAD_YAML = "import sys, yaml; yaml.load(open(sys.argv[1]), yaml.CSafeLoader)"

NIM = """\
kind: tree
players: [First, Second]
rules:
  state: {heaps: HEAPS, turn: 0}
  player: turn
  moves:
    take:
      for: {heap: 0..3, k: "1..heaps[heap]"}
      next:
        heaps[heap]: heaps[heap] - k
        turn: 1 - turn
  end:
    when: sum(heaps) == 0
    payoffs: [1 if turn == 1 else -1, 1 if turn == 0 else -1]
"""

NIM_BY_HAND = """\
from functools import cache

@cache
def solve(heaps, turn):
    best = None
    for i, size in enumerate(heaps):
        for k in range(1, size + 1):
            payoffs = solve(heaps[:i] + (size - k,) + heaps[i + 1:], 1 - turn)
            if best is None or payoffs[turn] > best[turn]:
                best = payoffs
    return best or ((1, -1) if turn == 1 else (-1, 1))

print(solve((15, 16, 17, 18), 0))
"""

PYRAMID_BY_HAND = """\
import sys

rows = [[int(word) for word in line.split()] for line in open(sys.argv[1])]
best = rows[-1]
for row in reversed(rows[:-1]):
    best = [cell + max(best[i], best[i + 1]) for i, cell in enumerate(row)]
print(best[0])
"""

CHAIN = """\
kind: tree
players: [Even, Odd]
rules:
  state: {done: 0}
  player: done % 2
  moves:
    stop: {payoffs: [0, 0]}
    step:
      payoffs: [1 - done % 2, done % 2]
      next: {done: done + 1}
  end: {when: done == STEPS}
"""


def binary_tree(path, depth):
    numbers = random.Random(depth)

    def lines(level, indent):
        yield f"{indent}player: {'AB'[level % 2]}\n{indent}moves:\n"
        for move in ("left", "right"):
            if level + 1 == depth:
                yield f"{indent}  {move}: [{numbers.randrange(100)}, {numbers.randrange(100)}]\n"
            else:
                yield f"{indent}  {move}:\n"
                yield from lines(level + 1, indent + "    ")

    with path.open("w") as file:
        file.write("kind: tree\nplayers: [A, B]\nroot:\n")
        file.writelines(lines(0, "  "))
    return path


def pyramid(folder, rows):
    numbers = random.Random(rows)
    with (folder / "pyramid.txt").open("w") as file:
        for row in range(rows):
            print(*(numbers.randrange(100) for _ in range(row + 1)), file=file)
    spec = (GALLERY / "pyramid.yaml").read_text(encoding="utf-8").partition("expect:")[0]
    return written(folder / "pyramid.yaml", spec)


def written(path, text):
    path.write_text(text, encoding="utf-8")
    return path


def solve(spec, repeats=3):
    return command([*GAMESPEC, "solve", spec], repeats)


def growth(work, small, large):
    yield Figure(f"{work}: time", large.seconds, "a tenth of the moves", small.seconds, 11)
    yield Figure(
        f"{work}: memory", large.megabytes, "a tenth of the moves", small.megabytes, 11, "MB"
    )


def figures(scratch):
    spec = binary_tree(scratch / "binary.yaml", 15)
    loading = command([sys.executable, "-c", LOAD_YAML, spec])
    work = "a written-out tree of 2^15 leaves"
    yield Figure(work, solve(spec).seconds, "`yaml.load` with CSafeLoader", loading.seconds, 0.8)
    large = solve(binary_tree(spec, 17), repeats=1)
    yield Figure("a written-out tree of 2^17 leaves", large.megabytes, "1 GB", 1024, 1, "MB")

    nim = solve(written(scratch / "nim.yaml", NIM.replace("HEAPS", "[15, 16, 17, 18]")))
    by_hand = command([sys.executable, "-c", NIM_BY_HAND])
    work = "Nim with heaps 15, 16, 17, 18 (6.1 million moves)"
    yield Figure(work, nim.seconds, "a `functools.cache` recursion", by_hand.seconds, 0.5)

    ours = solve(pyramid(scratch, 1000))
    by_hand = command([sys.executable, "-c", PYRAMID_BY_HAND, scratch / "pyramid.txt"])
    yield Figure("a 1,000-row pyramid", ours.seconds, "a hand-written loop", by_hand.seconds, 15)

    large = solve(written(scratch / "nim.yaml", NIM.replace("HEAPS", "[25, 26, 27, 28]")), 1)
    yield from growth("Nim with 60 million moves", nim, large)
    small, large = (
        solve(written(scratch / "chain.yaml", CHAIN.replace("STEPS", steps)))
        for steps in ("20000", "200000")
    )
    yield from growth("a chain 200,000 moves deep", small, large)
