"""The environment draws its pictures as arrays and in a window."""

import numpy as np
import pygame
from pettingzoo.test import render_test

import quatro.env
from tests.env.test_environment import action, env_at

RED, YELLOW = (0xF2, 0x68, 0x5C), (0xF6, 0xCD, 0x4C)


def has(pixels, colour):
    return (pixels == colour).all(axis=-1).any()


def test_an_array_shows_the_board_and_only_the_selected_agents_hand():
    env = env_at("R5 / Y5", draws="G1 G2 G3", render_mode="rgb_array")
    frame = env.render()
    assert (frame.shape, frame.dtype) == ((478, 436, 3), np.uint8)
    assert has(frame[402:], RED) and not has(frame[:402], RED) and not has(frame, YELLOW)
    env.step(action("R5 0"))
    frame = env.render()
    bottom_left = frame[308:368, 8:68]
    assert has(bottom_left, RED) and has(bottom_left, (255, 255, 255))  # the last drop's ring
    assert has(frame[402:], YELLOW) and not has(frame[402:], RED)


def test_a_frame_keeps_its_size_with_an_empty_hand():
    env = env_at("R2 / Y5", "R0|R4|R5", render_mode="rgb_array")
    before = env.render()
    env.step(action("R2 3"))
    assert env.unwrapped.round.hands[0] == [] and env.render().shape == before.shape


def test_a_window_follows_the_game_by_itself_until_it_is_closed(monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    monkeypatch.setitem(quatro.env.QuatroEnv.metadata, "render_fps", 1000)
    shown, array = (env_at("R5 / Y5", render_mode=mode) for mode in ("human", "rgb_array"))
    assert pygame.display.get_surface()
    for env in (shown, array):
        env.step(action("R5 0"))
    window = pygame.surfarray.array3d(pygame.display.get_surface())
    assert np.array_equal(window.swapaxes(0, 1), array.render())
    shown.close()
    assert not pygame.display.get_init()
    render_test(quatro.env.env)
