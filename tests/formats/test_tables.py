"""Tables and matrices as people and spreadsheets save them."""

import datetime
from fractions import Fraction

import openpyxl
import pytest

import markovgames as mg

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
    ("text", "rows", "columns"),
    [
        ("1 2.5\n  3\t4", "12", "12"),
        ("1 2,5\n3 4,0", "12", "12"),
        ("Table 1: my payoffs\n1 2.5\n3 4", "12", "12"),
        ("# made by numpy\n1.0e+00 2.5e+00\n3.0e+00 4.0e+00", "12", "12"),
        ("L R\na 1 2.5\nb 3 4", "ab", "LR"),
        ("L,R\n1,2.5\n3,4", "12", "LR"),
        ("a,1,2.5\nb,3,4", "ab", "12"),
        ("me/you,L,R\na,1,2.5\nb,3,4", "ab", "LR"),
        (",0,1\n0,1,2.5\n1,3,4", "01", "01"),
        ("from,1,2\n1,1,2.5\n2,3,4", "12", "12"),
        (",L,R\n5,1,2.5\n6,3,4", "56", "LR"),
        (",5,6\na,1,2.5\nb,3,4", "ab", "56"),
        ("me/you,5,6\na,1,2.5\nb,3,4", "ab", "56"),
        ('"1","2,5"\n"3","4"', "12", "12"),
    ],
)
def test_labels_of_a_matrix(read, text, rows, columns):
    game = read(text, "matrix.txt")
    assert game.actions == ((tuple(rows), tuple(columns)),)
    assert [game.reward("s0", play)[0] for play in game.plays(0)] == [1, 2.5, 3, 4]


def test_a_transition_matrix_follows_its_labels(read):
    game = read(",B,A\nA,0.1,0.9\nB,0.7,0.3", matrix="transition")
    assert mg.MarkovChain(game).stationary_distribution() == (0.75, 0.25)
    assert read("0,1\n0.9,0.1\n0.3,0.7", matrix="transition").outcomes == game.outcomes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1,2\n3", "ragged: row 2"),
        ("1,x\n3,4", "row 1, column 2: 'x' is not a number"),
        ("Table 1\n1 2\n3 4", "'Table' is not a number"),
        ("a 1\nb 3 4", "ragged"),
        ("####,2\n3,4", "'####' is not a number"),
        ("0,1\n2.0,3.5\n1.0,0.0", "may be payoffs or may number the columns"),
        ("0,1,2\n1,2,3\n4,5,6\n7,8,9", "may be payoffs or may number the columns"),
        ("x,7\n3,4", "row 1, column 1: 'x' is not a number"),
        ("1,2\nx,4", "row 2, column 1: 'x' is not a number"),
        ("1,2\n3,4\nsource: me", "ragged"),
        (",2,3\n4,5,6\n7,8,9", "row 1, column 1: the cell is empty"),
        ("1,,3\n4,5,6", "row 1, column 2: the cell is empty"),
        ("NaN,NaN\n3,4", "'NaN' is not a number"),
        ("2-Jan,3-Jan\n3,4", "'2-Jan' is a date"),
        ("1,2027-01-02\n3,4", "'2027-01-02' is a date"),
        ("1,1/3/2027\n3,4", "is a date"),
        ("1;02.01.2027\n3;4", "is a date"),
        ("1;1,234\n3;4", "decimals or thousands"),
        ("0,5;1.234\n3;4", "decimals or thousands"),
        ("hello\nworld", "neither a matrix"),
        ("", "neither a matrix"),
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


def test_thirds(read):
    third = Fraction(1, 3)
    assert (
        read("0.333333333333333," * 3 + "\n1,0,0\n1,0,0", matrix="transition").transition("s0")[
            "s1"
        ]
        == third
    )
    rounded = "0.333,0.333,0.333\n1,0,0\n1,0,0"
    with pytest.raises(mg.InputError, match=r"sum to 0\.999.*1/3"):
        read(rounded, matrix="transition")
    assert read(rounded, matrix="transition", normalize=True).transition("s0")["s1"] == third


def test_a_shortfall_is_the_chance_of_ending_unless_it_may_be_rounding(read):
    ending = read(TABLE.replace("0.25", "0.05").replace("1,0,1,0", "1,0,0.999,0"))
    assert "Probability rows with a chance that the game ends: 2." in str(
        mg.pure_equilibria(ending)
    )
    assert "end" in mg.render(ending, "json")
    doubtful = TABLE.replace("0.25", "0.24")
    with pytest.raises(mg.InputError, match=r"row 3.*--shortfall.*--normalize"):
        read(doubtful)
    assert sum(read(doubtful, shortfall=True).transition("été", ["up", "-"]).values()) == Fraction(
        99, 100
    )
    assert sum(read(doubtful, normalize=True).transition("été", ["up", "-"]).values()) == 1


def test_workbooks(tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["Notes for myself"])
    sheet = book.create_sheet("chain")
    for row in (
        ["Weather"],
        [],
        [None, None, "a", "b"],
        [None, "a", 1 / 3, 2 / 3],
        [None, "b", "1/2", 0.5],
    ):
        sheet.append(row)
    book.save(path)
    assert mg.load(path, matrix="transition").transition("a") == {
        "a": Fraction(1, 3),
        "b": Fraction(2, 3),
    }
    sheet["C5"] = datetime.datetime(2027, 1, 2)
    book.save(path)
    with pytest.raises(mg.InputError, match=r"row 5, column 3.*is a date"):
        mg.load(path)
    book.create_sheet("other").append([1, 2])
    book.save(path)
    with pytest.raises(mg.InputError, match="chain, other"):
        mg.load(path)
