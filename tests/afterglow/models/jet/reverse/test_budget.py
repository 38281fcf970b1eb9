"""The ejecta's electrons and field never hold more energy than there is."""

from grbstat import afterglow


def test_no_draw_from_the_prior_breaks_the_ejectas_energy_budget():
    jet = afterglow.Jet(z=1.0, reverse_shock=True)
    problem = afterglow.Problem(afterglow.simulate(seed=1), jet)
    draws = problem.describe(problem.parameters.draw(4000))
    assert 0.9 < (draws["R_e"] * draws["eps_e"] + draws["eps_B_reverse"]).max() <= 1
