import numpy as np

from grbstat.afterglow.models.jet import archive


def test_coefficients_come_back_to_the_stated_precision(tmp_path):
    coefficients = np.random.default_rng(1).uniform(-300, 300, (3, 4, 5, 6))
    archive.write(archive.path_of("ism", "tophat", tmp_path), coefficients)
    np.testing.assert_allclose(archive.read("ism", "tophat", tmp_path), coefficients, 0, 2.0**-11)
