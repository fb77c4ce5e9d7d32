"""Readers for the command's pictures: the strokes of an SVG, the words of a PDF, PNG pixels."""

import ctypes
import itertools
import re
import shutil
import subprocess
from collections import namedtuple
from xml.etree import ElementTree

import pytest

Stroke = namedtuple("Stroke", "color points")
Word = namedtuple("Word", "text left top right bottom")


def require_cairo(mstool):
    if "Cairo" in mstool.run("plot", "-", "-o", "/dev/null/x", input="1 2\n", status=1).stderr:
        pytest.skip("this build has no Cairo")


class Svg:
    """`strokes` has an item for each subpath that consists of straight lines."""

    def __init__(self, path):
        root = ElementTree.parse(path).getroot()
        _, _, self.width, self.height = map(float, root.get("viewBox").split())
        self.image_count = len(root.findall(".//{*}image"))
        self.strokes = []
        self.colors = set()
        for element in root.iterfind(".//{*}path"):
            # Cairo 1.16 writes a style, and 1.18 attributes.
            style = element.get("style") or f"stroke:{element.get('stroke')}"
            match = re.search(r"stroke:rgb\((.*?)\)", style)
            if not match:
                continue
            channels = re.findall(r"[\d.]+", match[1])
            color = bytes(round(float(channel) * 2.55) for channel in channels).hex()
            self.colors.add(color)
            for subpath in element.get("d").split("M")[1:]:
                numbers = [float(number) for number in re.findall(r"-?[\d.]+", subpath)]
                if "C" not in subpath and len(numbers) >= 4:
                    points = list(zip(numbers[::2], numbers[1::2], strict=True))
                    self.strokes.append(Stroke(color, points))

    def get_polylines(self, color):
        return [stroke.points for stroke in self.strokes if stroke.color == color]


def read_pdf_words(path):
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is missing")
    page = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, check=True)
    keys = ("xMin", "yMin", "xMax", "yMax")
    return [
        Word(word.text, *(float(word.get(key)) for key in keys))
        for word in ElementTree.fromstring(page.stdout).iterfind(".//{*}word")
    ]


def find_overlaps(words):
    """A word's box is as high as its line, of which the glyphs cover the middle."""
    return [
        (a.text, b.text)
        for a, b in itertools.combinations(words, 2)
        if min(a.right, b.right) > max(a.left, b.left)
        and min(a.bottom, b.bottom) - max(a.top, b.top) > 0.2 * (a.bottom - a.top)
    ]


class Png:
    def __init__(self, path):
        cairo = ctypes.CDLL("libcairo.so.2")
        cairo.cairo_image_surface_create_from_png.restype = ctypes.c_void_p
        cairo.cairo_image_surface_get_data.restype = ctypes.c_void_p
        surface = ctypes.c_void_p(cairo.cairo_image_surface_create_from_png(str(path).encode()))
        assert cairo.cairo_surface_status(surface) == 0
        self.width = cairo.cairo_image_surface_get_width(surface)
        self.height = cairo.cairo_image_surface_get_height(surface)
        data = cairo.cairo_image_surface_get_data(surface)
        self.pixels = memoryview(ctypes.string_at(data, 4 * self.width * self.height)).cast("I")
        cairo.cairo_surface_destroy(surface)

    def get_color(self, x, y):
        return f"{self.pixels[int(y) * self.width + int(x)] & 0xFFFFFF:06x}"
