#' Densities of redshift
#'
#' `predict_density()` gives each burst's predictive density from its features alone, and
#' `training_density()` that of the training bursts' redshifts, which is the model's prior. Their
#' ratio is the likelihood of the features.
#'
#' @inheritParams predict_redshift
#' @param z Redshifts at which to give the density.
#' @return Probability per unit z. `predict_density()` gives a matrix with a row for each burst,
#'   missing for a short one.
#' @examples
#' model <- train_redshift(simulate_catalog(40), features = c("log10_Fa", "log10_Ta"))
#' predict_density(model, simulate_catalog(2, seed = 2), 1:3)
#' training_density(model, 1:3)
#' @export
predict_density <- function(model, catalog, z) {
  check_grid(z)
  catalog <- checked_bursts(model, catalog)
  bursts <- burst_moments(model, catalog)
  density <- by_calibration(model, bursts, function(distribution, mean) {
    redshift_density(distribution, z)
  })
  density[is_short(catalog), ] <- NA
  rownames(density) <- catalog$grb
  density
}

# For Python, to which matrices do not cross.
plain_density <- function(model, catalog, z) {
  density <- predict_density(model, catalog, z)
  list(bursts = data.frame(grb = rownames(density)), density = I(as.vector(t(density))))
}

#' @rdname predict_density
#' @export
training_density <- function(model, z) {
  check_grid(z)
  drop(redshift_density(training_distribution(model), z))
}

training_distribution <- function(model, z_max = model$calibration$z_max) {
  y <- to_log(model$z)
  calibration <- list(
    scatter = stats::sd(y), slope = 0, center = 0, z_max = z_max,
    scores = smooth_scores(y / stats::sd(y))
  )
  predictive_distribution(calibration, mean(y), 0)
}

check_grid <- function(z) {
  if (!is.numeric(z) || !length(z) || !all(is.finite(z) & z >= 0)) {
    stop_input("z must be one or more redshifts, none of them negative or missing.")
  }
}
