import pytest

from grbstat.afterglow.results.typesetting import digits, html_symbol, unit_text


@pytest.mark.parametrize(
    ("symbol", "html"),
    [
        (r"\theta_\mathrm{obs}/\theta_0", "θ<sub>obs</sub>/θ<sub>0</sub>"),
        (r"\bar{\epsilon}_e", "ε\u0304<sub>e</sub>"),
        (r"\ell_{\mathrm{X},1}^2", "ℓ<sub>X,1</sub><sup>2</sup>"),
        ("<b>", "&lt;b&gt;"),
    ],
)
def test_symbols_become_html(symbol, html):
    assert html_symbol(symbol) == html


def test_numbers_keep_two_figures_of_their_error():
    assert digits(2.41234, -0.08123, error=0.05) == ["2.412", "−0.081"]
    assert digits(3.26e53, 1234.5, error=2e53) == ["3.3×10⁵³", "1200"]
    assert digits(1e-7, 0.5, 0, 3e4) == ["10⁻⁷", "0.5", "0", "3×10⁴"]
    assert unit_text("g cm-3") == "g cm⁻³"
