import pytest

import gamespec
from gamespec.kinds.tree import limits

HEAD = "kind: tree\nplayers: [Ann, Bob]\n"
TOSS = "moves: {H: [0, 0], T: [1, 1]}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: x", "needs either 'root'"),
        (f"root: {{player: Anne, {TOSS}}}", "Did you mean 'Ann'?"),
        (f"root: {{player: Nature, {TOSS}}}", "For a chance move"),
        (f"root: {{{TOSS}}}", "Say who moves"),
        ("root: {player: Ann}", "needs 'moves'"),
        ("root: {player: Ann, moves: {}}", "it is empty"),
        ("root: {player: Ann, moves: {a: }}", "it is empty"),
        ("root: {player: Ann, moves: {a: 3}}", "a list of payoffs"),
        ("root: {player: Ann, moves: [a, b]}", "moves with what follows"),
        ("root: {player: Ann, actions: {a: [1, 2]}}", "Did you mean 'moves'?"),
        (f"root: {{player: Ann, chance: uniform, {TOSS}}}", "cannot stand together"),
        ("root: [1, 2, 3]", "3 payoffs, but the game has 2 players"),
        ("root: {player: Ann, moves: {a: {Bob: 1}}}", "payoffs: {Bob: 1}"),
        ("root: [0, 0]\nchance: uniform", "belongs to 'root', indent it"),
        ("root:\n  payoffs: [0, 0]\n  tolerance: 1", "must not be indented"),
        ("root:\n  moves:\n  player: Ann", "indent them further"),
        ("root: {payoffs: {Ann:1}}", "space is missing"),
        (f"root: {{chance: {{H: 0,5, T: 1/2}}, {TOSS}}}", "not a comma: 0.5"),
        ("root: [1, 1/0]", "divides by zero"),
        ("root: {goto: ned}\nnodes: {end: [0, 0]}", "Did you mean 'end'?"),
        ("root: {goto: a}\nnodes: {a: {goto: b}, b: {goto: a}}", "loop"),
        (
            "root: {goto: a}\nnodes: {a: {player: Ann, moves: {x: [0, 0], again: {goto: a}}}}",
            "'a' -> move 'again' -> 'a'",
        ),
        ("root: [0, 0]\nnodes: {idle: [1]}", "1 payoff,"),
        (f"root: {{chance: {{H: 1/2, T: 1/3}}, {TOSS}}}", "add up to 5/6, not 1"),
        (f"root: {{chance: {{H: 0.5, T: 0.5 + 1e-20}}, {TOSS}}}", "+ 1e-20, not 1"),
        (f"root: {{chance: {{H: 1/sqrt(2), T: 0.2929}}, {TOSS}}}", "add up to 1.0000067"),
        (f"root: {{chance: {{H: 2, T: -1}}, {TOSS}}}", "cannot be negative"),
        (f"root: {{chance: {{H: 1}}, {TOSS}}}", "no probability for 'T'"),
        (f"root: {{chance: {{H: 1/2, t: 1/2}}, {TOSS}}}", "Did you mean 'T'?"),
        (f"root: {{chance: even, {TOSS}}}", "must be uniform"),
    ],
)
def test_a_mistake_in_a_written_tree_is_named_once(errors, text, message):
    (error,) = errors(HEAD + text)
    assert message in error.message
    assert error.line is not None


def rules(move, state="{n: 2, h: [1, 2]}", player="Ann"):
    return f"{HEAD}rules:\n  state: {state}\n  player: {player}\n  moves:\n    go: {move}\n"


DOWN = "when: n > 0, next: {n: n - 1}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rules("{}", state="{n: 1/2}"), "whole numbers, but this is 1/2"),
        (rules("{}", player="Anne"), "no player 'Anne'. Did you mean 'Ann'?"),
        (rules("{}", state="{turn: 0}", player="trun"), "Did you mean 'turn'?"),
        (rules("{}", player="n"), "gives 2 in the state n = 2, h = [1, 2], but the positions"),
        (rules("{}", player="-1"), "gives -1"),
        (rules("{next: {m: 1}}"), "no state variable 'm'"),
        (rules("{next: {h: 1}}"), "'h' is a list of 2 numbers, but this is one number"),
        (rules("{next: {h: [1, 2, 3]}}"), "but this is a list of 3"),
        (rules("{next: {'n[0]': 1}}"), "not a list"),
        (rules("{next: {'h[n]': 1}}"), "the items of 'h' run from 0 to 1"),
        (rules("{next: {'h[n - 3]': 1}}"), "gives -1"),
        (rules("{next: {'h[0]': 5, 'h[n - 2]': 6}}"), "give h[0] two different values"),
        (rules("{next: {n: n / 4}}"), "gives 1/2 in the state n = 2"),
        (rules(f"{{{DOWN}, payoffs: [1/(n - 1), 0]}}"), "fails in the state n = 1, h = [1, 2]"),
        (rules("{for: {k: 0..1}, payoffs: [1/k, 0]}"), "(with k = 0)"),
        (rules("{payoffs: [9^9^9^9, 0]}"), "digits"),
        (rules("{for: {n: 0..1}}"), "already a part of the state"),
        (rules("{for: {k: 3}}"), "is not a range"),
        (rules("{for: {k: 1...3}}"), "is not a range"),
        (rules("{for: {k: 1..inf}}"), "finite"),
        (rules("{for: {k: {from: 0, to: 1, step: 0}}}"), "cannot be 0"),
        (rules("{for: {k: 1..10^12}}"), "limit for one state"),
        (rules("{for: {k: 1..10^99}}"), "limit for one state"),
        (rules("{for: {i: 1..2000, j: 1..2000}}"), "limit for one state"),
        (rules("{next: {n: 0}, outcomes: [{probability: 1}]}"), "cannot stand together"),
        (rules("{outcomes: [{next: {n: 0}}]}"), "needs the key 'probability'"),
        (rules("{outcomes: [{probability: -1}, {probability: 1}]}"), "from 0 to 1"),
        (rules("{outcomes: [{probability: 1, when: n > 9}]}"), "add up to 0, not 1"),
        (
            rules("{when: n, outcomes: [{for: {k: 1..2}, probability: n/4, next: {n: n - 1}}]}"),
            "n = 1, h = [1, 2], the probabilities of the outcomes of 'go' add up to 1/2",
        ),
        (rules("{next: {n: n}}", "{n: 7}"), "(n = 7) -> (n = 7)"),
        (rules("{next: {n: n % 3 + 1}}", "{n: 0}"), "(n = 1) -> (n = 2) -> (n = 3) -> (n = 1)"),
        (rules("{next: {n: (n + 1) % 5000}}", "{n: 0}"), "more ... -> (n = 4998)"),
        (rules("{outcomes: [{probability: 1, next: {n: 1 - n}}]}", "{n: 0}"), "loop"),
        (rules("{}") + "root: [0, 0]", "cannot stand together"),
    ],
)
def test_a_mistake_in_rules_is_named_once(errors, text, message):
    (error,) = errors(text)
    assert message in error.message
    assert error.line is not None


def test_all_mistakes_of_a_tree_come_in_one_run(errors):
    found = errors(
        """
        kind: tree
        players: [Ann, Bob]
        root:
          player: Anne
          moves:
            a: [1, 2, 3]
            b: {goto: nowhere}
            c: {player: Bob, actions: {d: [x, 0]}}
            e: {chance: {f: 0.9}, moves: {f: [0, 0]}}
        """
    )
    assert [error.line for error in found] == [4, 6, 7, 8, 8, 9]


def test_all_mistakes_of_rules_come_in_one_run(errors):
    found = errors(
        """
        kind: tree
        players: [Ann, Bob]
        rules:
          state: {left: 0.5}
          player: Cy
          moves:
            a: {if: lfet > 0}
            b: {for: {k: 1..m}, next: {right: k}}
          end: {payoffs: [left]}
        """
    )
    assert [error.line for error in found] == [4, 5, 7, 7, 8, 8, 9]


def test_idle_nodes_and_moves_get_a_warning(write):
    text = "root: {goto: a}\nnodes:\n  a: &a [1, 2]\n  b: {goto: c}\n  c: [pi, 0]\n"
    result = gamespec.solve(write(HEAD + text))
    assert result.warnings == tuple(
        f"Line {line}: The node '{name}' is never reached." for line, name in [(6, "b"), (7, "c")]
    )
    assert result.equilibria[0].exact
    result = gamespec.solve(write(rules("{}") + "    idle: {when: n > 5}\n"))
    assert result.warnings == ("Line 8: The move 'idle' is never allowed.",)


def test_the_limit_on_states_is_the_users_to_set(errors, write):
    text = rules(f"{{{DOWN}}}", "{n: 99}")
    assert "more than 99 states" in errors(text, max_states=99)[0].message
    assert gamespec.solve(write(text), max_states=100).status == "solved"


@pytest.mark.parametrize(
    ("limit", "move", "message"),
    [
        ("STORED_BYTES", "{for: {k: 1..50}, next: {n: n + k}}", "fit in the limit"),
        ("COMBINATIONS", "{for: {k: 1..5000}, when: k == 1, next: {n: n + 1}}", "moves to try"),
        ("NARROW_ROUNDS", "{next: {n: n + n % 7 + floor(sqrt(n))}}", "follow no pattern"),
        ("STATE_WIDTH", "{}", "This state has 3 numbers"),
        ("FORMULAS", "{payoffs: [1, 2], when: n}", "formulas"),
    ],
)
def test_rules_stop_at_each_limit(errors, monkeypatch, limit, move, message):
    monkeypatch.setattr(limits, limit, 2)
    assert message in errors(rules(move))[0].message


def test_aliases_cannot_multiply_the_moves_past_the_limit(errors, monkeypatch):
    monkeypatch.setattr(limits, "WRITTEN_MOVES", 1000)
    moves = ", ".join(f"m{i}: [0, 0]" for i in range(100))
    users = ", ".join(f"u{i}: {{player: Bob, moves: *m}}" for i in range(100))
    text = f"nodes: {{n: {{player: Ann, moves: &m {{{moves}}}}}}}\n"
    (error,) = errors(f"{HEAD}{text}root: {{player: Ann, moves: {{{users}}}}}")
    assert "Give it by `rules`" in error.message


def test_a_number_that_is_nearly_whole_is_shown_in_full(errors):
    (error,) = errors(rules("{next: {n: sqrt(n)^2 + 1e-12}}"))
    assert "gives 2.000000000001 " in error.message
