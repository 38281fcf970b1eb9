# Gaussian-process regression with a linear plus a squared-exponential kernel. Its lengths and
# amplitudes maximise the marginal likelihood of the rows that it is given. With the linear kernel
# alone it is ridge regression.

# The smooth part is spanned by at most this many rows, so the cost is linear in the bursts.
n_inducing_points <- 80

gaussian_kernel <- function(a, b, length) {
  exp((tcrossprod(a, b) - rowSums(a^2) / 2 - rep(rowSums(b^2) / 2, each = nrow(a))) / length^2)
}

fit_gaussian_process <- function(x, y) {
  p <- ncol(x)
  points <- x[unique(round(seq(1, nrow(x), length.out = n_inducing_points))), , drop = FALSE]
  best <- evidence_ridge(x / sqrt(p), y)
  fitted <- list(coefficients = c(best$intercept, best$slopes / sqrt(p)))
  for (width in c(1, 2)) {
    length <- width * sqrt(p)
    spectrum <- eigen(gaussian_kernel(points, points, length), symmetric = TRUE)
    kept <- spectrum$values > 1e-6
    # The factor `width` gives each kernel the same prior slope as the linear one.
    whiten <- spectrum$vectors[, kept, drop = FALSE] %*%
      diag(width / sqrt(spectrum$values[kept]), sum(kept))
    trial <- evidence_ridge(cbind(x / sqrt(p), gaussian_kernel(x, points, length) %*% whiten), y)
    if (trial$deviance < best$deviance) {
      best <- trial
      weights <- drop(whiten %*% best$slopes[-seq_len(p)])
      fitted <- list(
        coefficients = c(best$intercept, best$slopes[seq_len(p)] / sqrt(p)),
        kernel = list(points = points, length = length, weights = weights)
      )
    }
  }
  fitted
}

# Ridge regression whose ratio of prior to noise variance has the highest marginal likelihood.
evidence_ridge <- function(basis, y) {
  center <- colMeans(basis)
  basis <- basis - rep(center, each = nrow(basis))
  spectrum <- eigen(crossprod(basis), symmetric = TRUE)
  values <- pmax(spectrum$values, 0)
  projected <- drop(crossprod(spectrum$vectors, crossprod(basis, y)))
  ratios <- 10^seq(-3, 3, by = 0.125)
  explained <- colSums(projected^2 / outer(values, 1 / ratios, `+`))
  deviances <- (length(y) - 1) * log(sum((y - mean(y))^2) - explained) +
    colSums(log1p(outer(values, ratios)))
  slopes <- drop(spectrum$vectors %*% (projected / (values + 1 / ratios[which.min(deviances)])))
  list(deviance = min(deviances), slopes = slopes, intercept = mean(y) - sum(center * slopes))
}
