# The predictive distribution of y = log10(1 + z):
#
#   y = mean + sqrt(scatter(mean)^2 + variance) u,   cut to 0 < z < z_max,
#
# where `variance` is what a burst's own errors and gaps do to its prediction, and u follows the
# ensemble's standardised out-of-fold residuals.

least_in_group <- 25

calibrate <- function(y, predicted, variance, z_max = highest_redshift(y)) {
  residual <- y - predicted
  center <- mean(predicted)
  spread <- max(stats::sd(y), 1e-4)
  total <- max(mean(residual^2), 1e-8)
  # The scatter may grow with the prediction. The prior keeps that slope at zero in small samples.
  deviance <- function(theta) {
    expected <- total * exp(2 * (theta[1] + theta[2] * (predicted - center) / spread)) + variance
    sum(log(expected) + residual^2 / expected) + (theta[2] / 0.25)^2
  }
  theta <- stats::optim(c(0, 0), deviance, method = "L-BFGS-B", lower = -1.5, upper = 1)$par
  calibration <- list(
    scatter = sqrt(total) * exp(theta[1]), slope = theta[2] / spread, center = center
  )
  scores <- residual / predictive_sd(calibration, predicted, variance)
  c(calibration, list(z_max = z_max, scores = smooth_scores(scores)))
}

# No burst is known beyond z = 10, so the tail stops there unless the training set goes further.
highest_redshift <- function(y) max(10, to_redshift(max(y)) + 1)

# A calibration for each group, with the `offset` of its mean, if every group is large enough.
calibrate_groups <- function(y, predicted, variance, group) {
  members <- split(seq_along(y), group)
  if (length(members) < 2 || min(lengths(members)) < least_in_group) {
    return(NULL)
  }
  lapply(members, function(rows) {
    offset <- mean(y[rows] - predicted[rows])
    shifted <- predicted[rows] + offset
    c(calibrate(y[rows], shifted, variance[rows], highest_redshift(y)), offset = offset)
  })
}

# The n quantiles, at i / (n + 1), of a Gaussian kernel estimate. The scores themselves would give a
# density as ragged as their spacing. The kernel widens few scores most, as their uncertainty asks.
smooth_scores <- function(scores) {
  n <- length(scores)
  scores <- scores - mean(scores)
  width <- stats::bw.nrd0(scores)
  grid <- seq(min(scores) - 3 * width, max(scores) + 3 * width, length.out = 1000)
  below <- vapply(grid, function(u) mean(stats::pnorm(u, scores, width)), 0)
  stats::approx(below, grid, seq_len(n) / (n + 1), ties = "ordered")$y
}

predictive_sd <- function(calibration, mean, variance) {
  sqrt((calibration$scatter * exp(calibration$slope * (mean - calibration$center)))^2 + variance)
}

# The distributions of bursts that share a calibration, as two functions. Each takes one vector for
# all the bursts, and returns a matrix with a row for each burst.
predictive_distribution <- function(calibration, mean, variance) {
  n <- length(calibration$scores)
  # A new score falls below the i-th of n with probability i / (n + 1). Student's t carries the
  # curve between the scores and past the last of them.
  far <- 1e6
  extend <- function(x) c(x[1] - far, x, x[n] + far)
  t <- extend(stats::qt(seq_len(n) / (n + 1), n - 1))
  scores <- extend(calibration$scores + 1e-9 * seq_len(n))
  sd <- predictive_sd(calibration, mean, variance)
  # `lower` chooses the tail, so that a small probability is never a difference from one.
  tail <- function(y, lower) {
    u <- stats::approx(scores, t, outer(-mean, y, `+`) / sd, rule = 2)$y
    matrix(stats::pt(u, n - 1, lower.tail = lower), length(mean))
  }
  limits <- to_log(c(redshift_limits()[1], calibration$z_max))
  ends <- tail(limits, TRUE)
  inside <- ends[, 2] - ends[, 1]
  list(
    quantile = function(probabilities) {
      p <- ends[, 1] + outer(inside, probabilities)
      y <- mean + sd * matrix(stats::approx(t, scores, stats::qt(p, n - 1), rule = 2)$y, nrow(p))
      clamp(y, limits[1], limits[2])
    },
    between = function(low, high) {
      low <- clamp(low, limits[1], limits[2])
      high <- clamp(high, limits[1], limits[2])
      left <- tail(high, TRUE) - tail(low, TRUE)
      ifelse(outer(mean, low, `<`), tail(low, FALSE) - tail(high, FALSE), left) / inside
    },
    limits = limits
  )
}

# The density per unit z, as a mean over 0.01 on either side in y.
redshift_density <- function(distribution, z) {
  y <- to_log(z)
  low <- pmax(y - 0.01, distribution$limits[1])
  high <- pmin(y + 0.01, distribution$limits[2])
  inside <- y >= distribution$limits[1] & y <= distribution$limits[2]
  per_z <- ifelse(inside, 1 / ((high - low) * (1 + z) * log(10)), 0)
  t(t(distribution$between(low, high)) * per_z)
}

redshift_limits <- function() {
  columns <- catalog_columns()
  unlist(columns[columns$name == "z", c("min", "max")], use.names = FALSE)
}

clamp <- function(x, low, high) pmin(pmax(x, low), high)
