"""Images and text grids, as people save them."""

import numpy as np
import pytest
from PIL import Image

import poise
from poise.hopfield import glyphs
from poise.hopfield.pictures import read_pictures

F = glyphs("F", (24, 32))[0]


def stroke(ink, paper, dtype=np.uint8):
    mask = F if np.isscalar(ink) else F[..., None]
    return Image.fromarray(np.where(mask, ink, paper).astype(dtype))


def palette():
    image = stroke(1, 0).convert("P")
    image.putpalette([0, 0, 0, 0, 0, 90])
    image.info["transparency"] = 0
    return image


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("black_on_clear.png", stroke((0, 0, 0, 255), (0, 0, 0, 0))),
        ("white_on_clear.png", stroke((255, 255, 255, 255), (0, 0, 0, 0))),
        ("yellow_on_white.png", stroke((255, 255, 0), (255, 255, 255))),
        ("pencil_on_grey.png", stroke(140, 190)),
        ("dim.bmp", stroke(10, 90)),
        ("palette.png", palette()),
        ("palette.gif", palette()),
        ("sixteen_bits.png", stroke(9000, 50000, np.uint16)),
        ("twelve_bits.tif", stroke(300, 4000, np.uint16)),
        ("floats.tif", stroke(0.1, 0.9, np.float32)),
        ("one_bit.pbm", Image.fromarray(~F)),
        ("LOSSY.JPG", stroke(0, 255)),
    ],
)
def test_the_stroke_is_the_ink_in_every_kind_of_image(name, image, tmp_path):
    image.save(tmp_path / name)
    assert np.array_equal(read_pictures([tmp_path])[0].ink(), F)


def test_a_photograph_is_turned_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    stroke(0, 255).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=exif)
    assert np.array_equal(read_pictures([tmp_path])[0].ink(), F)


def test_grey_is_not_dithered_into_noise(tmp_path):
    Image.new("L", (16, 16), 140).save(tmp_path / "flat.png")
    Image.linear_gradient("L").save(tmp_path / "ramp.png")
    flat, ramp = (picture.ink() for picture in read_pictures([tmp_path]))
    assert not flat.any() and ramp[:126].all() and not ramp[130:].any()


def test_scaling_keeps_the_proportions(tmp_path):
    stroke(0, 255).resize((320, 240), Image.Resampling.NEAREST).save(tmp_path / "a.png")
    assert np.array_equal(read_pictures([tmp_path], (32, 32))[0].ink(), np.pad(F, ((4, 4), (0, 0))))


def test_a_folder_is_read_in_counting_order_with_every_frame(tmp_path):
    stroke(0, 255).save(tmp_path / "10.tif", save_all=True, append_images=[stroke(255, 0)])
    stroke(0, 255).save(tmp_path / "9.png")
    (tmp_path / "._9.png").write_bytes(b"\0")
    assert [picture.name for picture in read_pictures([tmp_path])] == ["9", "10-1", "10-2"]


@pytest.mark.parametrize(
    "text",
    [
        "#..\n.##\n",
        "\ufeffMy shape\r\n\r\nx..\r\n.XX\r\n\r\n",
        "# a comment\n  # . .  \n  . # #",
        "#\n ##",
        "100\n011",
        "a;b;c\n1;0;0\n0;1;1\n;;\n",
        '"1","0","0",\n"0","1","1",',
        "1.0\t-1.0\t-1.0\n-1.0\t+1.0\t1.0",
        "1.000e+00 0.000e+00 0.000e+00\n0.000e+00 1.000e+00 1.000e+00",
        "1,0;0,0;0,0\n0,0;1,0;1,0",
        "TRUE,FALSE,FALSE\nFALSE,TRUE,TRUE",
        "x,,\n,x,x",
        "[[1 0 0]\n [0 1 1]]",
    ],
)
def test_a_grid_reads_the_same_however_it_is_typed(text, tmp_path):
    (tmp_path / "a.txt").write_bytes(text.encode())
    (picture,) = read_pictures([tmp_path / "a.txt"])
    assert picture.ink().tolist() == [[True, False, False], [False, True, True]]


def test_titles_name_the_grids_of_one_file_and_question_marks_hide_cells(tmp_path):
    (tmp_path / "a.txt").write_text("X\n#.#\n.#.\n\nbar:\n###\n..?\n\n...\n###\n")
    pictures = read_pictures([tmp_path])
    assert [picture.name for picture in pictures] == ["X", "bar", "a-3"]
    assert pictures[0].known is None and np.flatnonzero(~pictures[1].known).tolist() == [5]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"#..\n.#\n", "line 2 has 2 cells"),
        ("a.txt", b"#.k.\n.##.\n", "line 1: 'k'"),
        ("a.txt", b"#.k..\n.##.\n", "line 1: 'k'"),
        ("a.csv", b"1,0,0\n0,7,1\n1,1,1", "line 2: '7'"),
        ("a.csv", b"1,0,-1\n0,1,1", "mixes 0 and -1"),
        ("a.csv", b"1,0,\n,1,1", "empty cell"),
        ("a.csv", b"1,0\n,\n0,1\n1,1", "empty line before line 3"),
        ("a.txt", b"", "no grid"),
        ("a.txt", "#.".encode("utf-16"), "UTF-8"),
        ("a.png", b"\x89PNG nothing", "cannot be read as an image"),
    ],
)
def test_an_unreadable_file_is_named_with_the_cause(name, content, message, tmp_path):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(poise.InputError, match=f"{name}.*{message}"):
        read_pictures([tmp_path / name])
