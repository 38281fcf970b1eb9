#' The cones and bias correction of Dainotti et al. (2024)
#'
#' `redshift_cones()` fits a Gaussian to the residuals in log10(1 + z). The k-sigma cone is
#' `1 + z_pred = (1 + z) 10^(+-k sigma)`, and a burst outside two sigma is a catastrophic outlier.
#'
#' `correct_bias()` is the optimal-transport correction: a line through the sorted measured values
#' against the sorted predicted ones. With `breaks`, each range of the *measured* redshift gets its
#' own line, as published, which no burst of unknown redshift can have. Without, there is one
#' global line, which can be applied to `new` predictions.
#'
#' @inheritParams redshift_metrics
#' @param breaks Measured redshifts at which the regions meet, or `NULL` for one global line.
#' @param new Predictions to correct in place of `z_pred`; needs `breaks = NULL`.
#' @return `redshift_cones()` gives `sigma`, and for each burst `outside_1sigma` and
#'   `catastrophic`. `correct_bias()` gives corrected redshifts, of at least 0.0001.
#' @examples
#' z <- c(0.5, 1, 2, 3, 4)
#' z_pred <- c(1.2, 1.1, 2, 2.4, 2.9)
#' redshift_cones(z, z_pred)
#' correct_bias(z, z_pred, breaks = NULL, new = 2.5)
#' @export
redshift_cones <- function(z, z_pred) {
  check_redshifts(z, z_pred)
  residual <- to_log(z_pred) - to_log(z)
  sigma <- sqrt(mean((residual - mean(residual))^2))
  size <- abs(residual)
  list(sigma = sigma, outside_1sigma = size > sigma, catastrophic = size > 2 * sigma)
}

#' @rdname redshift_cones
#' @export
correct_bias <- function(z, z_pred, breaks = c(2, 3.5), new = NULL) {
  check_redshifts(z, z_pred)
  if (length(new) && length(breaks)) {
    stop_input("New bursts have no measured redshift to choose a region. Give no breaks.")
  }
  y <- to_log(z)
  predicted <- to_log(z_pred)
  apply_line <- function(rows, values) {
    line <- transport_line(y[rows], predicted[rows])
    line[1] + line[2] * values
  }
  region <- findInterval(z, sort(as.numeric(breaks)))
  corrected <- if (length(new)) {
    apply_line(TRUE, to_log(new))
  } else {
    unsplit(lapply(split(seq_along(z), region), function(i) apply_line(i, predicted[i])), region)
  }
  bounded_redshift(corrected)
}

# Intercept and slope. A region too small to have a slope is left as it is.
transport_line <- function(y, predicted) {
  if (length(unique(predicted)) < 2) {
    return(c(0, 1))
  }
  unname(stats::lm.fit(cbind(1, sort(predicted)), sort(y))$coefficients)
}

bounded_redshift <- function(y) clamp(to_redshift(y), redshift_limits()[1], redshift_limits()[2])
