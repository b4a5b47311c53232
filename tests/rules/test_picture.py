"""The SVG picture, read back as a viewer would read it."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, fromstring

import pytest

from quatro.rules import ACTION, CODE, COLOR, EMPTY, NUMBER, TILES, Board, Event, Sight, tile_of
from quatro.rules.events import Placed, Swapped, TurnStarted
from quatro.rules.picture import _DIGITS

Cell = tuple[int, int]

FILLS = {"red": "#f2685c", "green": "#4cc38a", "blue": "#6aa9ff", "yellow": "#f6cd4c"}
DIGIT = "{*}path[@transform]"
CORNERS = {"red": 3, "green": 0, "blue": 4, "yellow": 10}  # triangle, circle, diamond, star


def board_of(text: str) -> Board:
    return Board.from_columns(map(tile_of, stack.split()) for stack in text.split("|"))


FULL = Board.from_columns(range(6 * column, 6 * column + 6) for column in range(7))
OPEN = board_of("R0 | G1 G1S | | | B5 | |")
WON = board_of("R0 | G1 R2 | B0 Y1 R4 | Y2 B3 G4 R5 | | |")
HAND = (tile_of("R1P"), tile_of("Y3M"), tile_of("B3S"))


def cell_of(group: Element) -> Cell:
    x, y = map(int, re.findall(r"-?\d+", group.attrib["transform"])[:2])
    return (x - 8) // 60, 5 - (y - 8) // 60


def holding(svg: str, path: str) -> dict[Cell, Element]:
    """The positioned groups with a child like `path`, by their cell."""
    groups = fromstring(svg).iterfind(".//{*}g[@transform]")
    return {cell_of(group): group for group in groups if group.find(path) is not None}


def number_in(group: Element) -> int:
    (digit,) = group.iterfind(DIGIT)
    return _DIGITS.index(digit.attrib["d"])


def ringed(svg: str) -> set[Cell]:
    return set(holding(svg, "{*}rect[1][@stroke='#fff']"))


def dashed(svg: str) -> set[Cell]:
    return set(holding(svg, "{*}rect[@stroke-dasharray]"))


def corners(shape: Element) -> int:
    path = shape.get("d", "")
    numbers = len(re.findall(r"\d+", path))
    level_sides = len(re.findall("[hH]", path))  # these take one number, the others two
    return (numbers + level_sides) // 2


def sight_after(events: Iterable[Event]) -> Sight:
    return Sight(seat=0, turn=0, board=OPEN, hand=HAND, hand_sizes=(3, 3), events=list(events))


def drop(column: int, row: int) -> Placed:
    return Placed(seat=1, tile=tile_of("G1S"), column=column, row=row, pushed_out=None)


@pytest.mark.parametrize("board", [EMPTY, WON, FULL])
def test_it_is_small_plain_svg_that_refers_to_nothing(board: Board) -> None:
    svg = board.picture(last=[(0, 0)], swapped=[0, 6], hand=HAND)
    root = fromstring(svg)
    tags = {element.tag.removeprefix("{http://www.w3.org/2000/svg}") for element in root.iter()}
    attributes = {name for element in root.iter() for name in element.attrib}
    assert tags <= {"svg", "title", "desc", "g", "rect", "circle", "path", "line"}
    assert not attributes & {"id", "class"}
    assert not [name for name in attributes if name.startswith("on") or "href" in name]
    assert "url(" not in svg
    assert svg.isascii()
    assert len(svg) < 24_000


@pytest.mark.parametrize("board", [EMPTY, WON, FULL])
def test_each_tile_is_in_its_cell(board: Board) -> None:
    drawn = {
        cell: (group[0].get("fill"), number_in(group))
        for cell, group in holding(board.picture(), DIGIT).items()
    }
    assert drawn == {
        (column, row): (FILLS[COLOR[tile]], NUMBER[tile])
        for column, stack in enumerate(board.columns)
        for row, tile in enumerate(stack)
    }


def test_each_tile_has_its_mark_and_its_action_symbol() -> None:
    symbols = set()
    for tile in TILES:
        group = holding(EMPTY.place(tile, 3).picture(), DIGIT)[3, 0]
        assert corners(group[1]) == CORNERS[COLOR[tile]], CODE[tile]
        symbol = group.find("{*}path[@stroke='#fff']")
        assert (symbol is None) == (ACTION[tile] is None), CODE[tile]
        if symbol is not None:
            symbols.add((ACTION[tile], symbol.get("d")))
    assert len(symbols) == len({path for _, path in symbols}) == 3


def test_the_columns_are_numbered_from_the_left() -> None:
    digits = fromstring(EMPTY.picture()).iterfind(DIGIT)
    numbers = [(cell_of(digit)[0], _DIGITS.index(digit.attrib["d"])) for digit in digits]
    assert numbers == [(column, column) for column in range(7)]


def test_the_last_drop_and_the_line_have_different_marks() -> None:
    svg = WON.picture(last=iter([(3, 3)]))
    assert dashed(svg) == {(3, 3)}
    assert ringed(svg) == {(0, 0), (1, 1), (2, 2), (3, 3)}
    assert dashed(OPEN.picture()) == ringed(OPEN.picture()) == set()


def test_swapped_columns_are_marked_even_if_empty() -> None:
    lights = fromstring(OPEN.picture(swapped=iter([6, 1]))).iterfind("{*}rect[@opacity]")
    assert [int(light.attrib["x"]) // 60 for light in lights] == [1, 6]


def test_the_hand_is_under_the_rack() -> None:
    svg = EMPTY.picture(hand=HAND)
    tiles = holding(svg, DIGIT)
    assert [number_in(group) for group in tiles.values()] == [1, 3, 3]
    assert all(row < 0 for _, row in tiles)
    assert int(fromstring(svg).attrib["height"]) > int(fromstring(EMPTY.picture()).attrib["height"])


def test_a_screen_reader_is_told_all_that_is_shown() -> None:
    root = fromstring(WON.picture(last=[(3, 3)], swapped=[5, 3], hand=HAND))
    description = root.findtext("{*}desc", "")
    assert root.get("role") == "img"
    assert root.findtext("{*}title") == "UNO Quatro board"
    assert description.startswith("Four in a row of one colour: column 0 row 0, column 1 row 1")
    assert "Last drop: column 3 row 3. Columns 3 and 5 were swapped." in description
    assert "Hand: red 1 push, yellow 3 minus two, blue 3 swap." in description
    assert "Column 1: green 1, red 2." in description
    assert "Column 6: empty." in description


def test_a_board_shows_itself_in_a_notebook() -> None:
    assert WON._repr_svg_() == WON.picture()


@pytest.mark.parametrize(
    ("events", "last", "swapped"),
    [
        ([], [], []),
        ([drop(1, 1), TurnStarted(seat=0)], [(1, 1)], []),
        ([drop(1, 1), Swapped(seat=1, columns=[2, 4])], [(1, 1)], [2, 4]),
        ([drop(5, 1), Swapped(seat=1, columns=[1, 5])], [(1, 1)], [1, 5]),
        ([drop(5, 1), Swapped(seat=1, columns=[1, 5]), drop(4, 0)], [(4, 0)], []),
    ],
)
def test_a_sight_shows_its_hand_and_its_last_move(
    events: list[Event], last: list[Cell], swapped: list[int]
) -> None:
    expected = OPEN.picture(last=last, swapped=swapped, hand=HAND)
    assert sight_after(events)._repr_svg_() == expected
