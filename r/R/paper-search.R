#' Search the formulas of Dainotti et al. (2024)
#'
#' Every formula has all main effects, and the pairwise interactions of one subset: either of the
#' features and their squares, or of the features alone. Seven features give 16,510. Each is
#' cross-validated on 90% of the bursts. Among those that pass the thresholds, the winners have the
#' highest r, the lowest RMSE and the lowest MAD on the other 10%. All are in log10(1 + z).
#'
#' @inheritParams train_redshift
#' @param catalog A catalogue without gaps. If it has the column `subset` of [paper_sample()], that
#'   gives the split.
#' @param features Up to eight features; by default [paper_features()].
#' @param min_r,max_rmse The thresholds on the cross-validated r and RMSE.
#' @param folds Number of folds.
#' @return A list: `scores`, a row for each formula (missing where the bursts are too few to fit
#'   it); `best`, the winning formulas, named `r`, `rmse` and `mad`, for [train_redshift()] and
#'   [validate_redshift()]; and `thresholds`.
#' @examples
#' search <- search_formulas(simulate_catalog(100), c("log10_Fa", "log10_Ta"))
#' head(search$scores)
#' @export
search_formulas <- function(catalog, features = NULL, min_r = 0.55, max_rmse = 0.22, folds = 10,
                            seed = 1) {
  catalog <- clean_catalog(catalog)
  x <- complete_matrix(catalog, features %||% paper_features())
  if (ncol(x) > 8) stop_input("The search takes at most 8 features, not ", ncol(x), ".")
  if (!is_number(min_r) || !is_number(max_rmse)) stop_input("min_r and max_rmse must be numbers.")
  y <- known_response(catalog)
  split <- search_split(catalog, folds, seed)
  space <- formula_space(colnames(x))
  design <- cbind(1, standard_design(x, space$terms)$x)
  scores <- vapply(space$columns, function(columns) {
    predicted <- held_out_predictions(design[, c(1, columns + 1), drop = FALSE], y, split)
    c(quick_scores(y[split$training], predicted$folds), quick_scores(y[split$test], predicted$test))
  }, numeric(6))
  scores <- stats::setNames(
    as.data.frame(t(scores)), c("r", "rmse", "mad", "test_r", "test_rmse", "test_mad")
  )
  passed <- (scores$r >= min_r & scores$rmse <= max_rmse) %in% TRUE
  losses <- list(r = -scores$test_r, rmse = scores$test_rmse, mad = scores$test_mad)
  winners <- unlist(lapply(losses, function(loss) which(passed)[which.min(loss[passed])]))
  if (!any(passed)) {
    warn_user("No formula has r of at least ", min_r, " and RMSE of at most ", max_rmse, ".")
  }
  list(
    scores = data.frame(space$labels, scores, passed, best = seq_along(passed) %in% winners),
    best = lapply(winners, function(i) space$terms[space$columns[[i]]]),
    thresholds = list(min_r = min_r, max_rmse = max_rmse)
  )
}

search_split <- function(catalog, folds, seed) {
  seeded(seed, {
    drawn <- ifelse(assign_folds(nrow(catalog), 10) == 10, "test", "training")
    subset <- if (any(catalog[["subset"]] %in% "test")) catalog[["subset"]] else drawn
    # Dainotti et al. search before they remove the M-estimator's outliers.
    training <- which(subset %in% c("training", "outlier"))
    fold <- assign_folds(length(training), check_count(folds, "folds", 2, length(training)))
    list(training = training, test = which(subset == "test"), folds = split(seq_along(fold), fold))
  })
}

# All the terms that any formula has, and which of them each formula takes.
formula_space <- function(features) {
  p <- length(features)
  variables <- c(main_effects(features), squares(features))
  names <- c(features, paste0(features, "^2"))
  pairs <- utils::combn(2 * p, 2)
  family <- function(k) {
    members <- lapply(seq_len(2^k - 1), function(bits) which(bitwAnd(bits, 2^(seq_len(k) - 1)) > 0))
    list(
      columns = lapply(members, function(m) {
        c(seq_len(k), 2 * p + which(pairs[1, ] %in% m & pairs[2, ] %in% m))
      }),
      labels = data.frame(
        interacting = vapply(members, function(m) toString(names[m]), ""), squares = k > p
      )
    )
  }
  squared <- family(2 * p)
  plain <- family(p)
  list(
    terms = c(variables, pairwise(variables)),
    columns = c(squared$columns, plain$columns),
    labels = rbind(squared$labels, plain$labels)
  )
}

# Least-squares predictions for each fold and for the test set, from one QR decomposition. With Q
# the orthonormal basis and e the residuals of the full fit, leaving out fold f gives it the
# residuals (I - Q_f Q_f')^-1 e_f.
held_out_predictions <- function(design, y, split) {
  x <- design[split$training, , drop = FALSE]
  y <- y[split$training]
  unfit <- list(folds = NA * y, test = NA * split$test)
  if (ncol(x) > nrow(x) - max(lengths(split$folds))) {
    return(unfit)
  }
  decomposition <- qr(x, LAPACK = TRUE)
  pivots <- abs(diag(decomposition$qr))
  if (min(pivots) < 1e-11 * max(pivots)) {
    return(unfit)
  }
  basis <- qr.Q(decomposition)
  projection <- crossprod(basis, y)
  residual <- drop(y - basis %*% projection)
  for (rows in split$folds) {
    residual[rows] <- left_out_residuals(basis[rows, , drop = FALSE], residual[rows])
  }
  slopes <- backsolve(decomposition$qr, projection, k = ncol(x))
  test <- design[split$test, decomposition$pivot, drop = FALSE]
  list(folds = y - residual, test = drop(test %*% slopes))
}

# (I - Q Q')^-1 e, by the smaller of two systems. Woodbury's keeps the cost linear in the bursts.
left_out_residuals <- function(q, e) {
  if (nrow(q) <= ncol(q)) {
    return(solve.default(diag(nrow(q)) - tcrossprod(q), e, tol = 0))
  }
  e + q %*% solve.default(diag(ncol(q)) - crossprod(q), crossprod(q, e), tol = 0)
}

quick_scores <- function(truth, predicted) {
  unlist(error_summary(truth, predicted)[c("r", "rmse", "mad")], use.names = FALSE)
}
