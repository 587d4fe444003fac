"""A rewriter and a turtle written the slow, obvious way, and random grammars to try them on."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation


class Rule(NamedTuple):
    """Its modules are (name, parameters), where a parameter is a name or Python's arithmetic."""

    head: tuple
    successor: list
    condition: str = ""
    left: tuple = ()
    right: tuple = ()
    weight: str = ""

    def __str__(self):
        head = " < ".join(filter(None, [written(self.left), written([self.head])]))
        head = " > ".join(filter(None, [head, written(self.right)]))
        sides = [(head, self.condition), (written(self.successor), self.weight)]
        text = " -> ".join(f"{one} : {other}" if other else one for one, other in sides)
        return text.replace("**", "^").replace(" and ", " && ").replace(" or ", " || ")


def written(modules):
    return "".join(f"{n}({','.join(map(str, p))})" if p else n for n, p in modules)


def end_of_branch(word, place):
    depth = 0
    while place < len(word) and (depth := depth + {"[": 1, "]": -1}.get(word[place][0], 0)) >= 0:
        place += 1
    return place


def before(word, place, ignore):
    depth = 0
    for place in range(place - 1, -1, -1):  # noqa: B020
        if (name := word[place][0]) in "[]":
            depth = max(0, depth + (1 if name == "]" else -1))
        elif not depth and name not in ignore:
            return place
    return None


def bound(rule, word, place, ignore):
    """The rule's parameters at this place, or None if it does not fit there."""
    pairs, at = [(rule.head, place)], place
    for module in reversed(rule.left):
        if (at := before(word, at, ignore)) is None:
            return None
        pairs.append((module, at))
    at = place
    for module in rule.right:
        at = end_of_branch(word, at + 1) if module[0] == "]" else at + 1
        while at < len(word) and (word[at][0] in ignore or word[at][0] == "[" != module[0]):
            at = end_of_branch(word, at + 1) + 1 if word[at][0] == "[" else at + 1
        if at >= len(word):
            return None
        pairs.append((module, at))
    variables = {}
    for (name, formals), at in pairs:
        if (name, len(formals)) != (word[at][0], len(word[at][1])):
            return None
        variables.update(zip(formals, word[at][1], strict=True))
    return variables if not rule.condition or eval(rule.condition, {}, variables) else None


def compiled(rule):
    def code(text):
        return text and compile(text, "", "eval")

    successor = [(name, p and code(f"({','.join(p)},)")) for name, p in rule.successor]
    return rule._replace(
        successor=successor, condition=code(rule.condition), weight=code(rule.weight)
    )


def is_catch_all(rule, rules):
    """Whether it always fits; or, if it has a weight, whether one of its rivals does."""
    symbol = rule.head[0], len(rule.head[1])
    rivals = [one for one in rules if one.weight and (one.head[0], len(one.head[1])) == symbol]
    tried = rivals if rule.weight else [rule]
    has_none = any(not (one.left or one.right or one.condition) for one in tried)
    return has_none and not (rule.left or rule.right)


def rewrite(word, rules, generations, ignore="", random=None):
    by_symbol = {}
    for rule in map(compiled, rules):
        own = by_symbol.setdefault((rule.head[0], len(rule.head[1])), [])
        always_fit = [n for n, one in enumerate(own) if is_catch_all(one, rules)]
        own.insert(always_fit[0] if always_fit and (rule.left or rule.right) else len(own), rule)
    for _ in range(generations):
        luck = {}
        for symbol in sorted(by_symbol) if any(rule.weight for rule in rules) else ():
            places = [n for n, (name, p) in enumerate(word) if (name, len(p)) == symbol]
            luck |= zip(places, random.random_sample(len(places)), strict=True)
        rewritten = []
        for place, module in enumerate(word):
            if not (candidates := by_symbol.get((module[0], len(module[1])))):
                rewritten.append(module)
            elif chosen := choice(candidates, word, place, ignore, luck.get(place)):
                rule, variables = chosen
                rewritten += [(n, eval(p, {}, variables) if p else ()) for n, p in rule.successor]
            else:
                rewritten.append(module)
        word = cut(rewritten) if ("%", ()) in rewritten else rewritten
    return word


def choice(rules, word, place, ignore, luck):
    for rule in rules:
        if not rule.weight:
            if (variables := bound(rule, word, place, ignore)) is not None:
                return rule, variables
            continue
        rivals = [
            r
            for r in rules
            if r.weight and bool(r.left or r.right) == bool(rule.left or rule.right)
        ]
        if fits := [(r, v) for r in rivals if (v := bound(r, word, place, ignore)) is not None]:
            limits = np.cumsum([eval(r.weight, {}, v) for r, v in fits])
            return fits[(limits <= luck * limits[-1]).sum()]
    return None


def cut(word):
    kept, place = [], 0
    while place < len(word):
        if word[place][0] == "%":
            place = end_of_branch(word, place)
        else:
            kept.append(word[place])
            place += 1
    return kept


def turtle(word, angle, pull):
    """The segments, their widths and the polygons, with z up. The frame's rows are H, L and U."""
    at, frame, width = np.zeros(3), np.array([[0.0, 0, 1], [-1, 0, 0], [0, -1, 0]]), 1.0
    segments, widths, polygons, opened, stack = [], [], [], [], []
    turns = {"+": (2, 1), "-": (2, -1), "&": (1, 1), "^": (1, -1), "/": (0, 1), "\\": (0, -1)}
    for name, parameters in word:
        if name in "FGf":
            start, at = at, at + frame[0] * (parameters or [1])[0]
            if name != "f" and (parameters or [1])[0]:
                segments.append((start, at))
                widths.append(width)
            if opened and name != "G":
                opened[-1] += [at] if opened[-1] else [start, at]
            frame = Rotation.from_rotvec(np.cross(frame[0], pull)).apply(frame)
        elif name in turns:
            axis, sign = turns[name]
            turn = sign * math.radians((parameters or [angle])[0])
            frame = Rotation.from_rotvec(turn * frame[axis]).apply(frame)
        elif name == "|":
            frame = frame * [[-1], [-1], [1]]
        elif name == "$" and np.hypot(*frame[0, :2]) > 1e-9:
            left = np.cross((0, 0, 1), frame[0]) / np.hypot(*frame[0, :2])
            frame = np.array([frame[0], left, np.cross(frame[0], left)])
        elif name == "!":
            width = abs(parameters[0]) if parameters else 0.7 * width
        elif name == "[":
            stack.append((at, frame, width))
        elif name == "]":
            at, frame, width = stack.pop()
        elif name == "{":
            polygons.append([])
            opened.append(polygons[-1])
        elif name == "." and opened:
            opened[-1].append(at)
        elif name == "}":
            opened = opened[:-1]
    return np.reshape(segments, (-1, 2, 3)), widths, polygons


ARITIES = {"A": 1, "B": 2, "C": 0, "F": 1}


def random_rules(random):
    """With parameters, conditions, contexts, weights, cuts and polygons."""

    def formula(names, depth=2):
        if not depth or random.random() < 0.3:
            return random.choice([*names, f"{random.uniform(0.2, 3):.2f}"])
        shapes = [
            "{} + {}",
            "{} - {}",
            "{} * {} / 2",
            "({}) / (1 + ({})**2)",
            "-min({}, {})",
            "abs({} - {})",
        ]
        return random.choice(shapes).format(formula(names, depth - 1), formula(names, depth - 1))

    def modules(names, depth=2):
        made = []
        for name in random.choices("AABBCCFFFGf+-&^/\\|$!.[[{%", k=random.randint(1, 6)):
            if name in "[{" and depth:
                made += [(name, ()), *modules(names, depth - 1), ("]" if name == "[" else "}", ())]
            elif name not in "[{" and (name != "%" or depth < 2):
                count = ARITIES.get(name, name in "Gf+-&^/\\!" and random.random() < 0.5)
                made.append((name, tuple(formula(names) for _ in range(count))))
        return made

    def pattern(shape, names):
        made = []
        for name in (random.choice("ABCF") if mark == "?" else mark for mark in shape):
            made.append((name, tuple(f"x{len(names) + n}" for n in range(ARITIES.get(name, 0)))))
            names += made[-1][1]
        return tuple(made)

    rules = {}
    for symbol in "AAABBCCF":
        names = []
        left = pattern(random.choice(["", "", "", "?", "?", "??"]), names)
        [head] = pattern(symbol, names)
        right = pattern(random.choice(["", "", "", "", "?", "?", "??", "[?]", "[]?"]), names)
        tests = [f"{formula(names)} {random.choice('<>')} {formula(names)}" for _ in range(2)]
        condition = random.choice(["", "", tests[0], " and ".join(tests), " or ".join(tests)])
        weight = random.choice(["", "", "2", f"0.1 + abs({formula(names)})"])
        rules[left, head, right, condition] = Rule(
            head, modules(names), condition, left, right, weight
        )
    return list(rules.values())
