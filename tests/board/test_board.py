"""The drawing grid's logic, without a window."""

import numpy as np
import pytest
from PIL import Image

import poise
from poise.board.state import Board, UnsavedMemoriesError
from poise.hopfield import RULES, glyphs


@pytest.fixture
def board():
    board = Board(seed=0)
    board.learn_set("digits")
    return board


def test_a_drag_paints_a_whole_line_stops_at_the_edge_and_is_one_undo():
    board = Board()
    board.toggle(3, 0)
    board.drag(3, 20)
    board.lift_pen()
    board.drag(0, 0)
    assert board.cells[3].all() and board.cells.sum() == 8
    board.undo()
    assert not board.cells.any()


def test_recall_plays_from_the_cue_to_the_memory_with_falling_energy(board):
    board.show("5")
    board.add_noise()
    cue, playback = board.cells, board.recall()
    assert np.array_equal(playback.frames[[0, -1]], [cue, glyphs("5")[0]])
    assert np.all(np.diff(playback.energies) < 0)
    assert playback.energies[-1] == pytest.approx(board.energy)
    assert board.message == "Outcome: memory 5."


def test_a_long_recall_is_thinned_and_each_frame_keeps_its_energy():
    board = Board(48, seed=0)
    board.learn_set("digits")
    board.show("2")
    board.add_noise(0.2)
    playback = board.recall()
    assert len(playback.frames) == 200 and playback.outcome.memory == 2
    assert np.allclose(playback.energies, board.memory.energy(playback.frames))


def test_a_shifted_drawing_is_aligned_and_the_board_says_so(board):
    board.show("1")
    board.move(0, 1)
    assert board.recall().outcome.memory == 1 and "moved 1 left" in board.message


def test_rules_are_compared_on_one_cue_and_unstable_memories_are_marked(board):
    board.show("8")
    compared = board.compare_rules()
    assert list(compared) == list(RULES) and np.array_equal(board.cells, glyphs("8")[0])
    assert compared["mpf"].outcome.memory == 8 and compared["hebb"].outcome.memory is None
    board.set_rule("hebb")
    assert not any(each.stable for each in board.thumbnails()) and "10 of 10" in board.message
    board.undo()
    assert all(each.stable for each in board.thumbnails())


def test_nothing_is_learnt_twice_and_forgetting_can_be_undone(board):
    board.show("0")
    board.learn()
    board.learn_set("digits")
    board.forget()
    assert board.memory.names == tuple("123456789")
    board.undo()
    assert len(board.memory) == 10


def test_unsaved_memories_are_never_dropped_silently(board, tmp_path):
    board.save(tmp_path / "digits.npz")
    board.toggle(0, 0)
    board.learn("dot")
    for step in (lambda: board.resize(12), lambda: board.open(tmp_path / "digits.npz")):
        with pytest.raises(UnsavedMemoriesError, match="dot"):
            step()
    board.resize(12, discard=True)
    board.undo()
    assert board.unsaved == ["dot"]
    board.save(tmp_path / "more.npz")
    board.resize(12)
    board.open(tmp_path / "more.npz")
    assert board.shape == (8, 8) and board.memory.names[-1] == "dot" and not board.unsaved


def test_an_image_is_scaled_onto_the_grid(board, tmp_path):
    Image.fromarray(~glyphs("4", 80)[0]).save(tmp_path / "four.png")
    board.import_image(tmp_path / "four.png")
    assert np.array_equal(board.cells, glyphs("4")[0])


def test_an_empty_or_small_board_explains_itself():
    with pytest.raises(poise.InputError, match="Nothing has been learnt"):
        Board().recall()
    with pytest.raises(poise.InputError, match="8×8 or more"):
        Board(5).learn_set("digits")


def test_a_script_repeats_the_recall_from_its_cue_with_its_degree(tmp_path, capsys):
    memory = poise.Hopfield((8, 8), "polynomial", degree=3).learn(glyphs("0123456789"))
    board = Board(seed=1)
    board.open(memory.save(tmp_path / "m.npz"))
    board.set_order("random")
    for _ in range(10):
        board.show(8)
        board.add_noise(0.35)
        playback, script = board.recall(), {}
        exec(board.script(), script)
        assert capsys.readouterr().out == f"{playback.outcome}\n" and script["memory"].degree == 3
        assert (np.diff(playback.descent(board.frame)[1]) < 0).all()
