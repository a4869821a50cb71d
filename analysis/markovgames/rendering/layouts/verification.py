"""The checks of `verify`, also as JUnit XML."""

from itertools import groupby
from operator import attrgetter
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from markovgames.rendering import phrases
from markovgames.rendering.document import Parts, Record, Style, Table, say, table_of
from markovgames.rendering.notation import Notation
from markovgames.verification.claims import Verification

_WORDS = {True: "ok", False: "FALSE", None: "note"}


def document(result: Verification, style: Style) -> Parts:
    for game, checks in groupby(result.checks, lambda check: check.game):
        rows = [
            [_WORDS[check.passed] if check.decided else "UNDECIDED", check.claim, check.detail]
            for check in checks
        ]
        yield table_of(["result", "claim", "detail"], rows, "lll", f"Checks of {game}.")
    if any(check.claim == "Theorem 3" for check in result.checks):
        theorem = phrases.credited("Theorem 3")
        yield say(f"{theorem} compares the equilibria of the agent and automata views.")
    checked = [check.passed for check in result.checks if check.passed is not None]
    verdict = "Passed" if result.passed else "Failed"
    claims = phrases.counted(len(checked), "claim")
    undecided = sum(not check.decided for check in result.checks)
    doubt = f", {undecided} undecided" if undecided else ""
    yield say(f"{verdict}: {claims} checked, {checked.count(False) - undecided} false{doubt}.")


def sheet(result: Verification, style: Style) -> Table:
    header = ["game", "claim", "passed", "detail", "decided"]
    return table_of(header, map(attrgetter(*header), result.checks))


def data(result: Verification, style: Style) -> Record:
    return {"passed": result.passed, "checks": map(vars, result.checks)}


def junit(result: Verification) -> bytes:
    text, root = Notation().text, Element("testsuites")
    for game, group in groupby(result.checks, lambda check: text(check.game)):
        checks = list(group)
        outcomes = [check.passed for check in checks]
        suite = SubElement(root, "testsuite", tests=str(len(checks)))
        suite.set("failures", str(outcomes.count(False)))
        suite.set("skipped", str(outcomes.count(None)))
        suite.set("name", game)
        for check in checks:
            case = SubElement(suite, "testcase", classname=game, name=text(check.claim))
            if not check.passed:
                detail = text(check.detail if check.decided else f"undecided: {check.detail}")
                SubElement(case, "skipped" if check.passed is None else "failure", message=detail)
    indent(root)
    return bytes(tostring(root, "utf-8", xml_declaration=True)) + b"\n"
