# Joining a burst's features with draws of z from its afterglow's colours.

# The draws' own prior is flat in log(1 + z) between these redshifts.
reference_range <- c(0.01, 12)
least_photometry_draws <- 20

# A list with each burst's draws as log10(1 + z), and none where its cell is blank.
photometry_draws <- function(catalog) {
  cells <- as.character(catalog[["z_photometry_draws"]] %||% rep(NA, nrow(catalog)))
  Map(function(cell, grb) {
    if (is_blank(cell)) {
      return(NULL)
    }
    z <- suppressWarnings(as.numeric(strsplit(cell, "[\\s;|]+|, ", perl = TRUE)[[1]]))
    valid <- isTRUE(all(z >= 0.99 * reference_range[1] & z <= 1.01 * reference_range[2]))
    if (!valid || length(z) < least_photometry_draws) {
      stop_input(
        "z_photometry_draws of ", grb, " must hold ", least_photometry_draws, " or more redshifts ",
        "from ", reference_range[1], " to ", reference_range[2], ", parted by spaces."
      )
    }
    to_log(z)
  }, cells, catalog$grb, USE.NAMES = FALSE)
}

# Whether UVOT's magnitudes were in each burst's photometry, where they have counted already.
uvot_in_photometry <- function(catalog) {
  cells <- tolower(catalog[["uvot_in_photometry"]] %||% rep(NA, nrow(catalog)))
  yes <- cells %in% c("true", "t", "yes", "y", "1")
  unread <- !yes & !is_blank(cells) & !cells %in% c("false", "f", "no", "n", "0")
  if (any(unread)) {
    stop_input("uvot_in_photometry must be true or false, not ", cells[unread][1], ".")
  }
  yes
}

# A model that learnt with uvot_band is overconfident without it, and could then overrule a clear
# Lyman break. So half of such a burst's distribution is that of the training bursts.
hedged <- function(distribution, training) {
  force(distribution)
  list(between = function(low, high) {
    (distribution$between(low, high) + training$between(low, high)) / 2
  })
}

# The product of one burst's predictive distribution and the likelihood of its colours, with the
# functions of `predictive_distribution()`. Under the reference prior the likelihood in y is the
# draws' own density: equal shares, each spread evenly between two neighbouring draws.
with_photometry <- function(distribution, draws) {
  draws <- sort(draws) + 1e-9 * seq_along(draws)
  edges <- sort(c(draws, seq(draws[1], max(draws), length.out = 200)[2:199]))
  low <- utils::head(edges, -1)
  mass <- drop(distribution$between(low, edges[-1])) / diff(draws)[findInterval(low, draws)]
  below <- c(0, cumsum(mass)) / sum(mass)
  cdf <- function(y) stats::approx(edges, below, y, rule = 2, ties = "ordered")$y
  list(
    mean = sum(mass * (low + edges[-1]) / 2) / sum(mass),
    quantile = function(p) t(stats::approx(below, edges, p, ties = "ordered")$y),
    between = function(low, high) t(cdf(high) - cdf(low))
  )
}
