"""photo-filter. Pillow makes its inputs."""

import random
from pathlib import Path

import pytest

Image = pytest.importorskip("PIL.Image")
ImageOps = pytest.importorskip("PIL.ImageOps")

PROGRAM = "examples/photo-filter/photo-filter"
ORIENTATION = 0x112


def noise(size, mode="RGBA"):
    pixels = random.Random(1).randbytes(4 * size[0] * size[1])
    return Image.frombytes("RGBA", size, pixels).convert(mode)


@pytest.fixture
def filtered(run):
    """The picture that the filter makes, by default on the host."""

    def run_filter(*args, selector="host"):
        run(PROGRAM, *args, "-d", selector)
        with Image.open("filtered.png") as picture:
            return picture.copy()

    return run_filter


def test_the_drawing_is_the_same_on_a_driver_and_on_the_host(filtered, device):
    assert filtered(selector="auto") == filtered()


@pytest.mark.parametrize("size", [(1, 1), (1, 70), (70, 1), (2, 3), (16, 16), (17, 33), (301, 97)])
def test_any_size_is_the_same_on_a_driver_and_on_the_host(filtered, device, size):
    noise(size).save("in.png")
    on_device = filtered("in.png", selector="auto")
    assert on_device.size == size
    assert on_device == filtered("in.png")


def test_the_kernels_have_no_race_and_stay_in_bounds(run):
    noise((21, 19)).save("in.png")
    assert "through host" in run(PROGRAM, "in.png", DLGPU_DEVICES="host", DLGPU_CHECK="1").stdout


def test_flat_colour_is_kept_and_an_edge_is_inked(filtered):
    photo = Image.new("RGB", (40, 10), (250, 200, 100))
    photo.paste((40, 80, 160), (20, 0, 40, 10))
    photo.save("in.png")
    result = filtered("in.png")
    assert [result.getpixel((x, 5)) for x in (0, 19, 20, 39)] == [
        (250, 200, 100, 255),
        (0, 0, 0, 255),
        (0, 0, 0, 255),
        (40, 80, 160, 255),
    ]


def test_opacity_is_kept(filtered):
    noise((23, 11)).save("in.png")
    assert filtered("in.png").getchannel("A") == noise((23, 11)).getchannel("A")


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB"])
def test_each_kind_of_png_reads_as_its_rgba(filtered, mode):
    noise((19, 7), mode).save("in.png")
    Image.open("in.png").convert("RGBA").save("rgba.png")
    assert filtered("in.png") == filtered("rgba.png")


def test_16_bits_read_as_their_upper_8(filtered):
    grey = noise((19, 7), "L")
    grey.save("8.png")
    doubled = bytes(value for value in grey.tobytes() for _ in range(2))
    Image.frombytes("I;16", grey.size, doubled).save("16.png")
    assert filtered("16.png") == filtered("8.png")


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("mode", ["L", "RGB", "CMYK"])
def test_each_kind_of_jpeg_keeps_its_colour(filtered, mode, progressive):
    photo = Image.new("RGB", (35, 21), (200, 120, 40)).convert(mode)
    photo.save("a photo.JPG", quality=95, progressive=progressive)
    expected = photo.convert("RGBA").getpixel((9, 9))
    assert filtered("a photo.JPG").getpixel((9, 9)) == pytest.approx(expected, abs=2)


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("name", "byte_order"), [("in.jpg", "<"), ("in.png", ">")])
def test_exif_turns_the_photo_upright(filtered, name, byte_order, orientation):
    exif = Image.Exif()
    exif.endian = byte_order
    exif.update({0x10F: "A camera", ORIENTATION: orientation})
    noise((13, 6), "RGB").save(name)
    expected = filtered(name)  # the filter favours no direction, so it may come before the turn
    expected.info["exif"] = exif.tobytes()
    noise((13, 6), "RGB").save(name, exif=exif)
    result, expected = filtered(name), ImageOps.exif_transpose(expected)
    assert (result.size, result.tobytes()) == (expected.size, expected.tobytes())


@pytest.mark.parametrize(
    "tiff", [b"", b"MM\0*\xff\xff\xff\xff", b"II*\0\x08\0\0\0\xff\xff\x12\x01"]
)
def test_damaged_exif_is_passed_over(filtered, tiff):
    noise((13, 6), "RGB").save("in.jpg", exif=b"Exif\0\0" + tiff)
    assert filtered("in.jpg").size == (13, 6)


@pytest.mark.parametrize("name", ["gone.png", "empty.png", "text.png", "cut.png", "cut.jpg", "."])
def test_a_bad_input_is_named_and_the_last_result_is_kept(run, name):
    Path("empty.png").touch()
    Path("text.png").write_text("not a picture")
    for cut in map(Path, ["cut.png", "cut.jpg"]):
        noise((64, 64), "RGB").save(cut)
        cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    Path("filtered.png").write_text("the last result")
    assert f"cannot read {name}: " in run(PROGRAM, name, status=1).stderr
    assert Path("filtered.png").read_text() == "the last result"


@pytest.mark.parametrize("args", [["filtered.png"], ["filtered.png", "-o", "./filtered.png"]])
def test_the_input_is_never_overwritten(run, args):
    noise((4, 4)).save("filtered.png")
    before = Path("filtered.png").read_bytes()
    assert "is the input" in run(PROGRAM, *args, status=2).stderr
    assert Path("filtered.png").read_bytes() == before


@pytest.mark.parametrize(
    ("args", "status", "named"),
    [
        (["-d", "fastest"], 1, "fastest"),
        (["-o", "gone/out.png"], 1, "gone/out.png"),
        (["a.png", "b.png"], 2, "Usage"),
    ],
)
def test_a_bad_request_is_named(run, args, status, named):
    assert named in run(PROGRAM, *args, status=status).stderr
    assert not Path("filtered.png").exists()
