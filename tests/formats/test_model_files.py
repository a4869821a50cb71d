"""PRISM's explicit files, numpy's files and bare JSON matrices."""

import io
import zipfile
from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

import markovgames as mg

MDP = {
    "tra": "# Transitions (MDP)\n3 3 5\n0 0 0 0.75 try\n0 0 1 0.25 try\n0 1 2 1 quit\n"
    "1 0 0 0.33333333333333331\n1 0 2 0.66666666666666663\n",
    "sta": "(x,done)\n0:(0,false)\n1:(1,false)\n2:(1,true)\n",
    "lab": '0="init" 1="deadlock" 2="goal"\n1: 0\n2: 1 2\n',
    "srew": '# Reward structure "r"\n# State rewards\n3 1\n0 -0.1\n',
    "trew": "3 3 1\n0 0 1 4\n",
}


def model(folder, **files):
    for suffix, text in files.items():
        (folder / f"m.{suffix}").write_text(text)
    return folder / "m.tra"


def test_an_mdp_with_all_its_files(tmp_path):
    game = mg.load(model(tmp_path, **MDP))
    assert game.initial == {"(1,false)": 1}
    assert game.reward("(0,false)", ["try"]) == (Fraction(9, 10),)
    assert game.reward("(0,false)", ["quit"]) == (Fraction(-1, 10),)
    assert game.transition("(1,false)") == {"(0,false)": Fraction(1, 3), "(1,true)": Fraction(2, 3)}
    assert game.transition("(1,true)") == {"(1,true)": 1}
    # v0 = 9/10 + 3/4 v0 + 1/4 v1 and v1 = v0 / 3.
    assert mg.solve(game.with_discount(1)).values["(0,false)"] == Fraction(27, 5)


def test_numbered_reward_files(tmp_path):
    expected = mg.load(path := model(tmp_path, **MDP))
    for suffix in "srew", "trew":
        (tmp_path / f"m.{suffix}").rename(tmp_path / f"m1.{suffix}")
    assert mg.load(path) == expected
    (tmp_path / "m2.srew").write_text("3 1\n0 7\n")
    with pytest.raises(mg.InputError, match=r"m1.srew, m1.trew, m2.srew; .* to m.srew"):
        mg.load(path)
    (tmp_path / "m2.tra").write_text(MDP["tra"])  # so m2.srew is that model's
    assert mg.load(path) == expected
    model(tmp_path, srew="3 1\n0 5\n")
    assert mg.load(path).reward("(0,false)", ["try"]) == (5,)


def test_a_label_stands_for_its_states(tmp_path, cli):
    labels = '0="init" 1="deadlock" 2="far" 3="s1"\n0: 0 3\n2: 2\n3: 2\n'
    path = str(model(tmp_path, tra="4 5\n0 1 1\n1 2 .5\n1 3 .5\n2 0 1\n3 0 1\n", lab=labels))
    found = cli("stationary", path, "--time-to", "far", "--format", "json").json
    assert found["times"] == {"s0": "2", "s1": "1", "s2": "0", "s3": "0"}
    for name, message in ("deadlock", "no state bears"), ("s1", "both"), ("fat", "mean 'far'"):
        assert message in cli("stationary", path, "--time-to", name).err


def test_a_chain_in_any_order_with_repeats(tmp_path):
    text = "\ufeff2 4\r\n\r\n1\t0\t1/3 \r\n0 1 .5 a\r\n0 1 5e-1 b\r\n1 1 2/3\r\n"
    game = mg.load(model(tmp_path, tra=text))
    assert game.transition("s0") == {"s1": 1}
    assert game.transition("s1") == {"s0": Fraction(1, 3), "s1": Fraction(2, 3)}


@pytest.mark.parametrize("discount", [None, 1, "d"])
def test_arrays_give_the_same_game_as_lines(tmp_path, monkeypatch, discount):
    path = model(tmp_path, **MDP | {"trew": "3 3 2\n0 0 0 4\n0 0 1 4\n"})
    expected = mg.load(path, discount=discount)
    monkeypatch.setattr("markovgames.limits.ARRAYS_FROM", 0)
    assert mg.load(path, discount=discount) == expected


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"tra": "2 3\n0 1 1\n1 0 1\n"}, "line 1: the header announces 3 entries, but 2"),
        ({"tra": "2 3 2\n0 0 1 1\n1 0 0 1\n"}, "line 1: the header announces 3 choices"),
        ({"tra": "2 2\n0 1 1\n1 2 1\n"}, "line 3: there is no state 2"),
        ({"tra": "2 2\n0 1 1\n1 0 200\n"}, "line 3: .* sum to 200.*continuous-time"),
        ({"tra": "# Transitions (CTMC)\n1 1\n0 0 1\n"}, "line 1: this is a continuous-time"),
        ({"tra": "1 1 1\n0 1 0 1\n"}, "line 2: .* no choice 0"),
        ({"tra": "1 1\n0 0 [0.9,1]\n"}, "line 2: .* is not a number"),
        ({"tra": "2 3\n0 0 1.5\n0 1 -0.5\n1 1 1\n"}, r"line 2\): .* negative"),
        ({"tra": "99999999999 0\n"}, "past the limit"),
        ({"tra": ""}, "header must be"),
        (MDP | {"trew": "3 3 1\n0 1 1 4\n"}, "m.trew: line 2: .* no such transition"),
        (MDP | {"srew": "4 1\n0 1\n"}, "m.srew: line 1: .* 4 states"),
        (MDP | {"sta": "(x)\n0:(0)\n"}, "m.sta: it lists 1 states"),
        (MDP | {"lab": '0="init"\n0: 5\n'}, "m.lab: line 2"),
    ],
)
def test_bad_prism_files(tmp_path, files, message):
    with pytest.raises(mg.MarkovGamesError, match=message):
        mg.load(model(tmp_path, **files))


CHAIN = np.array([[0.9, 0.1], [1 / 3, 2 / 3]])


@pytest.mark.parametrize(
    ("name", "save", "options"),
    [
        ("a.npy", lambda path: np.save(path, CHAIN), {}),
        ("a.npy", lambda path: np.save(path, CHAIN.astype("f4")), {}),
        ("a.npy", lambda path: np.save(path, CHAIN.T), {"transpose": True}),
        ("a.npy", lambda path: np.save(path, [[9, 1], [1, 2]]), {"matrix": "counts"}),
        ("a.npz", lambda path: np.savez_compressed(path, P=CHAIN), {}),
        ("a.npz", lambda path: sparse.save_npz(path, sparse.csc_array(CHAIN)), {}),
        ("a.npz", lambda path: sparse.save_npz(path, sparse.coo_matrix(CHAIN)), {}),
        ("a.json", lambda path: path.write_text(str(CHAIN.tolist())), {}),
    ],
)
def test_a_chain_in_each_form(tmp_path, name, save, options):
    save(tmp_path / name)
    game = mg.load(tmp_path / name, **{"matrix": "transition"} | options)
    assert game.transition("s0") == {"s0": Fraction(9, 10), "s1": Fraction(1, 10)}
    assert game.transition("s1") == {"s0": Fraction(1, 3), "s1": Fraction(2, 3)}


def test_numbers_are_never_taken_for_names(tmp_path):
    matrix = [[0, 1, 2], [1, 0.125, 5], [2, 7, -3]]
    np.save(tmp_path / "a.npy", matrix)
    (tmp_path / "a.json").write_text(str(matrix))
    for name in "a.npy", "a.json":
        assert mg.load(tmp_path / name) == mg.MarkovGame.from_matrix(matrix)


def test_json_pairs_with_names(tmp_path):
    path = tmp_path / "a.json"
    path.write_text('[["", "C", "D"], ["C", [3, 3], [0, 5.5]], ["D", [5, 0], [1, "1/3"]]]')
    game = mg.load(path)
    assert game.reward("s0", ["C", "D"]) == (0, Fraction(11, 2))
    assert game.reward("s0", ["D", "D"]) == (1, Fraction(1, 3))


def test_an_mdp_in_both_layouts(tmp_path):
    rewards, moves = [[5, 10], [-1, -2]], np.array([[[0.5, 0.5], [0, 1]], [[0.2, 0.8], [1, 0]]])
    np.savez(tmp_path / "q.npz", R=rewards, Q=moves, beta=0.95)
    np.savez(tmp_path / "p.npz", R=rewards, P=moves.transpose(1, 0, 2), beta=0.5)
    expected = mg.MarkovGame.from_mdp(rewards, moves, 0.95)
    assert mg.load(tmp_path / "q.npz") == expected == mg.load(tmp_path / "p.npz", discount=0.95)


def boastful(path):
    header = io.BytesIO()
    shape = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
    np.lib.format.write_array_header_1_0(header, shape)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("a.npy", header.getvalue())


def stray_index(path):
    np.savez(path, format=b"csr", shape=[2, 2], data=[1, 1], indices=[0, 99], indptr=[0, 1, 2])


@pytest.mark.parametrize(
    ("name", "save", "message"),
    [
        ("a.npy", lambda path: np.save(path, np.array([[{}]])), "pickled"),
        ("a.npz", lambda path: np.savez(path, R=np.array([{}])), "pickled"),
        ("a.npy", lambda path: path.write_text("1,2\n3,4\n5,6"), "not an array"),
        ("a.npz", lambda path: path.write_text("1,2"), "not an archive"),
        ("a.npy", lambda path: np.save(path, np.ones((2, 2, 2))), "shape"),
        ("a.npy", lambda path: np.save(path, [[1j]]), "real numbers"),
        ("a.npz", lambda path: np.savez(path, x=[1], y=[2]), r"arrays \[x, y\]"),
        ("a.npz", lambda path: np.savez_compressed(path, np.zeros(10**4)), "unpacked bytes"),
        ("a.npz", boastful, "cut short"),
        ("a.npz", stray_index, "not a sparse matrix"),
        ("a.json", lambda path: path.write_text("[1, 2]"), "list of rows"),
        ("a.json", lambda path: path.write_text("[[1, 2], [3]]"), "ragged"),
        ("a.json", lambda path: path.write_text("[[1, true]]"), "True is not a number"),
    ],
)
def test_bad_arrays(tmp_path, monkeypatch, name, save, message):
    monkeypatch.setattr("markovgames.limits.UNPACKED_BYTES", 10**4)
    save(tmp_path / name)
    with pytest.raises(mg.MarkovGamesError, match=message):
        mg.load(tmp_path / name)
