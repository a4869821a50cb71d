"""Tables as people and spreadsheets save them, and the options that do not apply to them."""

import csv
import json
from fractions import Fraction

import pytest

import markovgames as mg
from markovgames.catalog.loading import load_chain
from markovgames.formats.dispatch import written_game

TABLE = """state,a_Zoé,a_Bo,u_Zoé,u_Bo,phi_été,phi_hiver
delta,,,0.9,0.5,,
été,up,,-1.5,2,0.25,0.75
été,down,,1,0,1,0
hiver,,left,0,3,0.5,0.5
hiver,,right,1,1,0,1
"""
TO_STATE = """state,a_Zoé,a_Bo,u_Zoé,u_Bo,to_state,remark
été,up,,-1.5,2,"{'été': 0.25, ""hiver"": 3/4}",fine
hiver,,left,0,3,"été: 0,5, hiver: 50%"
été,down,,1,0,été
delta,,,0.9,0.5
hiver,,right,1,1,hiver: 1
"""
SAVED = {
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "Excel's hint": lambda text: "sep=;\n" + text.replace(",", ";"),
    "tabs": lambda text: text.replace(",", "\t"),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", " \n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n,,\n\n"),
    "trailing commas": lambda text: text.replace("\n", ",,\n"),
    "empty first column": lambda text: "".join(f",{line}\n" for line in text.splitlines()),
    "title": lambda text: "My results, final version\n\nSecond line\n" + text,
    "percent and typographic minus": lambda text: text.replace("0.25", "25%").replace(
        "-", "\N{MINUS SIGN}"
    ),
}


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", **options):
        (tmp_path / name).write_bytes(text.encode())
        return mg.load(tmp_path / name, **options)

    return read


def test_both_forms_of_the_table(read):
    game = read(TABLE)
    assert (game.agents, game.discount) == (("Zoé", "Bo"), (Fraction(9, 10), Fraction(1, 2)))
    assert game.transition("été", ["up", "-"]) == {"été": 0.25, "hiver": 0.75}
    assert game.reward("hiver", ["-", "left"]) == (0, 3)
    assert read(TO_STATE) == game
    assert (
        read(
            TABLE.replace("state,a_Zoé", "State,A_Zoé")
            .replace("phi_hiver", "PHI_HIVER")
            .replace("delta", "Delta")
        )
        == game
    )


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize(
    "text",
    [TABLE, "-1.5,0.25\n3,4\n", ",L,R\nup,-1.5,0.25\ndown,3,4\n"],
    ids=["table", "bare", "labelled"],
)
def test_saved_files_give_the_same_game(read, saved, text):
    assert read(SAVED[saved](text)) == read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("été,down", "été,up"), "rows 3 and 4 both give (up, -)"),
        (TABLE.replace("été,down,", "été,down,left"), "no row gives the joint action"),
        (TABLE.replace("phi_hiver", "phi_hivre"), "did you mean 'hiver'"),
        (TABLE.replace(",u_Bo", ",remark"), "one column u_<player>"),
        (TABLE.replace("-1.5", ""), "row 3, column u_Zoé: the cell is empty"),
        (TABLE.replace("0.25", "4-Jan"), "row 3, column phi_été: '4-Jan' is a date"),
        (TABLE.replace("0.25", "0,25"), "more cells than the header"),
        (TABLE.replace("delta,,,0.9,0.5,,\n", "").replace("0.25", "0.05"), "sum to 0.8"),
    ],
    ids=lambda text: text[-25:],
)
def test_refusals(read, text, message):
    with pytest.raises(mg.InputError) as error:
        read(text)
    assert message in str(error.value)


def test_a_shortfall_is_the_chance_of_ending_unless_it_may_be_rounding(read):
    ending = read(TABLE.replace("0.25", "0.05").replace("1,0,1,0", "1,0,0.999,0"))
    assert "less than 1 (2 rows), the rest is the chance of ending." in str(
        mg.pure_equilibria(ending)
    )
    summer, winter = json.loads(written_game(ending, "json").content)["states"]
    assert [line.get("end") for line in summer["outcomes"]] == ["1/5", "1/1000"]
    assert [line.get("end") for line in winter["outcomes"]] == [None, None]
    assert '"end": "1/5"' in mg.render(ending, "json")
    doubtful = TABLE.replace("0.25", "0.24")
    with pytest.raises(mg.InputError, match=r"row 3.*--shortfall.*--normalize"):
        read(doubtful)
    assert sum(read(doubtful, shortfall=True).transition("été", ["up", "-"]).values()) == Fraction(
        99, 100
    )
    assert sum(read(doubtful, normalize=True).transition("été", ["up", "-"]).values()) == 1


def test_a_cell_that_lists_five_thousand_states(tmp_path):
    states = [f"a rather long name for state {number}" for number in range(5000)]
    spread = {state: Fraction(1, 5000) for state in states}
    listing = ", ".join(f"{state}: 0.0002" for state in states)
    rows = [f'{states[0]},,1,"{listing}"', *(f"{state},,0,{state}" for state in states[1:])]
    (tmp_path / "typed.csv").write_text("\n".join(["state,a_x,u_x,to_state", *rows]))
    limit = csv.field_size_limit()
    assert len(listing) > limit
    game = mg.load(tmp_path / "typed.csv")
    assert game.transition(states[0]) == spread
    (tmp_path / "ours.csv").write_bytes(written_game(game, "csv", to_state=True).content)
    assert mg.load(tmp_path / "ours.csv") == game
    assert csv.field_size_limit() == limit


def test_long_digits_stay_literal(read):
    game = read(TABLE.replace("-1.5", "0.3333333333333333"))
    assert game.reward("été", ["up", "-"])[0] == Fraction("0.3333333333333333")


@pytest.mark.parametrize(
    "option", [{"matrix": "payoff"}, {"header": False}, {"labels": True}, {"transpose": False}]
)
@pytest.mark.parametrize("source", ["g.toml", "g.json", "g.nfg", "g.csv", "taxicab", "soccer"])
def test_only_a_bare_matrix_takes_the_matrix_options(tmp_path, source, option):
    if "." in source:
        source = tmp_path / source
        mg.save(mg.MarkovGame.from_matrix([[1, 2], [3, 4]]), source)
    assert load_chain(source) == mg.load(source)
    with pytest.raises(mg.InputError, match=f"only a bare matrix takes --(no-)?{min(option)}"):
        mg.load(source, **option)


@pytest.mark.parametrize("option", ["normalize", "shortfall"])
def test_row_options_need_rows_to_mend(read, option):
    nfg = 'NFG 1 R "" { "a" "b" } { 1 1 } 1 2'
    for attempt in (
        lambda: read("1,2\n3,4", **{option: True}),
        lambda: read("1,2\n3,4", matrix="counts", **{option: True}),
        lambda: read(nfg, "game.nfg", **{option: True}),
        lambda: mg.load("soccer", **{option: True}),
    ):
        with pytest.raises(mg.InputError, match=f"--{option} is for probabilities"):
            attempt()


def test_a_shortfall_needs_a_discount(read):
    with pytest.raises(mg.InputError, match="has no discount"):
        read(TABLE, discount="none", shortfall=True)


@pytest.mark.parametrize("corner", ["to/from", "To \\ From", "next state/current state"])
def test_a_corner_that_puts_from_above_the_columns_is_not_overlooked(read, corner):
    counts = f"{corner},a,b\na,9,5\nb,1,6"
    both_ways = f"{corner},a,b,c\na,.5,.3,.2\nb,.2,.5,.3\nc,.3,.2,.5"
    for text, kind in (counts, "counts"), (both_ways, "transition"):
        with pytest.raises(mg.InputError, match="suggests a column per state"):
            read(text, matrix=kind)
    assert read(counts, matrix="counts", transpose=True).transition("a")["b"] == Fraction(1, 10)
    assert read(counts, matrix="counts", transpose=False).transition("a")["b"] == Fraction(5, 14)
    only_by_rows = read(f"{corner},a,b\na,.9,.1\nb,.5,.5", matrix="transition")
    assert only_by_rows.transition("a")["b"] == Fraction(1, 10)


def test_claims_and_titles_are_read_only():
    game = mg.MarkovGame.from_matrix([[1]], expect={"value": 1})
    for table, key in (game.expect, "value"), (mg.examples().titles, "soccer"):
        assert key in table
        with pytest.raises(TypeError):
            table[key] = "changed"
