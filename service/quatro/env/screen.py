"""Turns the SVG picture of a round into an array of pixels, or shows it in a window.

pygame is imported only when it is used, because it is slow to load and prints a greeting.
"""

import time
from io import BytesIO
from typing import TYPE_CHECKING

import numpy as np
import resvg_py
from numpy.typing import NDArray

from quatro.rules.picture import SIZE_WITH_HAND

if TYPE_CHECKING:
    import pygame


def to_pixels(svg: str) -> NDArray[np.uint8]:
    """Return the picture as an array of rows, columns and the three colours."""
    import pygame

    return np.ascontiguousarray(pygame.surfarray.array3d(_draw_frame(svg)).swapaxes(0, 1))


def show(svg: str, title: str, seconds: float) -> None:
    """Show the picture in the window, which opens if need be, and pause so that it can be seen."""
    import pygame

    pygame.display.init()
    window = pygame.display.get_surface()
    if window is None or window.get_size() != SIZE_WITH_HAND:
        window = pygame.display.set_mode(SIZE_WITH_HAND)
    pygame.display.set_caption(title)
    window.blit(_draw_frame(svg))
    pygame.event.pump()  # A desktop takes a window that reads no events to have hung.
    pygame.display.flip()
    time.sleep(seconds)


def close() -> None:
    """Close the window, if it is open."""
    import pygame

    pygame.display.quit()


def _draw_frame(svg: str) -> "pygame.Surface":
    """Return the picture on black, at one size with or without a hand, as a video needs."""
    import pygame

    png = resvg_py.svg_to_bytes(svg_string=svg, skip_system_fonts=True)
    frame = pygame.Surface(SIZE_WITH_HAND)
    frame.blit(pygame.image.load(BytesIO(png)))
    return frame
