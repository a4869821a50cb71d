"""Every type of result finds its layout, and loads no other."""

import json
import pkgutil
import subprocess
import sys
from dataclasses import fields
from importlib import import_module

import pytest

import markovgames as mg
from markovgames.display import Displayed
from markovgames.rendering import layouts
from markovgames.rendering.registry import LAYOUTS

FORMATS = ["text", "markdown", "latex", "html", "csv", "json"]


def descendants(base):
    for kind in base.__subclasses__():
        if kind.__module__.startswith("markovgames."):
            yield from (kind, *descendants(kind))


def test_the_registry_matches_the_types_and_the_files():
    for name in mg.__all__:
        getattr(mg, name)
    import_module("markovgames.equilibria.bounded_judging")
    kinds = list(descendants(Displayed))
    assert set(LAYOUTS) <= {kind.__name__ for kind in kinds}
    for kind in kinds:
        has_layout = any(base.__name__ in LAYOUTS for base in kind.__mro__)
        assert has_layout or kind.__subclasses__(), kind
    files = {module.name for module in pkgutil.iter_modules(layouts.__path__)}
    shared = {"conditions", "policy_lists", "proven", "solution_remarks"}  # parts of layouts
    assert files - shared == {layout.name for layout in LAYOUTS.values()}
    for layout in LAYOUTS.values():
        assert callable(layout.module.sheet)
        if layout.picture:
            module, function = layout.picture.split(":")
            assert hasattr(import_module(f"markovgames.rendering.{module}"), function)


def test_a_subclass_prints_as_its_base_whatever_its_name():
    class Solution(mg.MarkovGame):
        pass

    game = mg.load("taxicab")
    derived = Solution(**{f.name: getattr(game, f.name) for f in fields(game) if f.init})
    assert str(derived) == str(game)
    assert [mg.render(derived, f) for f in FORMATS] == [mg.render(game, f) for f in FORMATS]


def test_a_stranger_with_the_name_of_a_result_is_refused():
    with pytest.raises(mg.InputError, match="a Report is not a game or a result"):
        mg.render(type("Report", (), {})())


def test_printing_one_result_loads_one_layout():
    program = "import sys, markovgames as mg; str(mg.examples()); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert [name for name in loaded if ".layouts." in name] == [f"{layouts.__name__}.examples"]


def test_a_layout_with_only_a_sheet_has_a_document_and_data():
    game = mg.MarkovGame.from_matrix([[3, -1], [-2, 1]])
    response = mg.best_response(game, "s0=1,2", game.agents[0])
    assert str(response).split()[-3:] == ["s0", "2", "1"]
    assert json.loads(mg.render(response, "json")) == {
        "exact": True,
        "agent": game.agents[0],
        "actions": {"s0": "2"},
        "values": {"s0": "1"},
    }


def test_a_chain_prints_its_classes_and_transitions():
    chain = mg.MarkovChain([[0, "1/3", "2/3"], [0, 0, 1], [0, 1, 0]], states=["a", "b", "c"])
    assert mg.render(chain, "csv").splitlines() == [
        "state,class,recurrent,period,next state",
        'a,1,false,,"b: 1/3, c: 2/3"',
        "b,2,true,2,c",
        "c,2,true,2,b",
    ]
    data = json.loads(mg.render(chain, "json"))
    assert data["transitions"] == {"a": {"b": "1/3", "c": "2/3"}, "b": {"c": "1"}, "c": {"b": "1"}}
    assert data["classes"][1] == {"states": ["b", "c"], "recurrent": True, "period": 2}
    assert "b: 1/3, c: 2/3" in str(chain)
    assert chain._repr_html_().count("<tr>") == 4


def test_only_soccer_is_drawn_on_a_pitch():
    game = mg.soccer(4, 1)
    lookalike = mg.MarkovGame(
        **{f.name: getattr(game, f.name) for f in fields(mg.MarkovGame) if f.init}
    )
    assert len(mg.plot(mg.solve(game.with_discount("1/2"))).axes) == 2
    assert len(mg.plot(mg.solve(lookalike)).axes) == 1
