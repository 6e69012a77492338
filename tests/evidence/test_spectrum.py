import cv2
import numpy as np

from framewitness.faces.spectra import spectrum_of


def test_the_spectrum_sees_blur_and_patterns_but_not_the_block_grid():
    noise = np.random.default_rng(0).normal(128, 12, (200, 200, 1)).repeat(3, axis=2)
    y, x = np.indices((200, 200, 1))[:2]

    def of(image):
        return spectrum_of(image.astype(np.uint8), np.array([20, 20, 180, 180]))

    assert of(cv2.GaussianBlur(noise, (0, 0), 1.5)).ratio < of(noise).ratio - 1
    assert of(noise + 15 * np.sin(2 * np.pi * (0.29 * x + 0.16 * y))).peak > of(noise).peak + 1.5
    assert of(noise + 15 * np.sin(2 * np.pi * (x / 4 + y / 8))).peak < of(noise).peak + 1
