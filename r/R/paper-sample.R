#' The sample of Dainotti et al. (2024), step by step
#'
#' The steps that take a catalogue to the training set of Dainotti et al. (2024).
#' `paper_sample()` runs them in order: long bursts, imputation, a 90:10 split, the cuts, and the
#' M-estimator. The other three take a catalogue without gaps, as from [impute_features()].
#'
#' * `passes_cuts()`: log10 Fa of at most -10, alpha of at most 2.5, log10 NH of at least 20.5.
#' * `select_features()`: LASSO at `lambda.1se`.
#' * `outlier_weights()`: Huber weights about a formula. Bursts of 0.5 or less are dropped.
#'
#' @inheritParams train_redshift
#' @param features The features among which LASSO chooses; by default, every known one.
#' @param formula A list of terms; by default Eq. A1.
#' @return `paper_sample()` gives a list: `catalog`, completed, whose column `subset` is
#'   `training`, `test`, `cut` or `outlier`; and `imputation`, the check of [impute_features()].
#'   `select_features()` gives each `feature`'s `coefficient` (per standard deviation) and whether
#'   it is `selected`. The others give one value for each burst.
#' @examples
#' sample <- paper_sample(simulate_catalog(100), imputations = 2)$catalog
#' table(sample$subset)
#' select_features(sample[sample$subset == "training", ])
#' @export
paper_sample <- function(catalog, formulas = NULL, imputations = 20, seed = 1) {
  bursts <- training_bursts(catalog)
  formulas <- check_formulas(formulas %||% paper_formulas())
  needed <- choose_features(bursts, unique(unlist(formulas)))
  seeds <- seeded(seed, draw_seeds(2))
  features <- union(intersect(known_features(), names(bursts)), needed)
  imputed <- impute_features(bursts, features, imputations, seeds[1])
  bursts <- imputed$catalog
  x <- complete_matrix(bursts, needed)
  test <- seeded(seeds[2], assign_folds(nrow(bursts), 10) == 10)
  subset <- rep("test", nrow(bursts))
  subset[!test] <- paper_subsets(x[!test, , drop = FALSE], to_log(bursts$z[!test]), formulas)
  bursts$subset <- subset
  list(catalog = bursts, imputation = imputed$check)
}

paper_subsets <- function(x, y, formulas) {
  kept <- within_cuts(x)
  least <- 2 * max(lengths(formulas))
  if (sum(kept) < least) {
    stop_input(
      "The formulas need at least ", least, " training bursts inside its cuts, not ",
      sum(kept), ". The default protocol works with fewer."
    )
  }
  weights <- huber_weights(x[kept, , drop = FALSE], y[kept], formulas[[1]])
  replace(rep("cut", length(y)), kept, ifelse(weights > 0.5, "training", "outlier"))
}

complete_matrix <- function(catalog, features) {
  x <- all_features(catalog, features)
  gaps <- colnames(x)[colSums(is.na(x)) > 0]
  if (length(gaps)) {
    stop_input("This step needs every value of ", listing(gaps), ". Impute them first.")
  }
  x
}

known_response <- function(catalog) {
  if (anyNA(catalog$z) || nrow(catalog) < least_bursts) {
    stop_input("This step needs ", least_bursts, " or more bursts, each with a redshift.")
  }
  to_log(catalog$z)
}

#' @rdname paper_sample
#' @export
passes_cuts <- function(catalog) {
  within_cuts(feature_matrix(clean_catalog(catalog), c("log10_Fa", "alpha", "log10_NH")))
}

within_cuts <- function(x) {
  beyond <- function(name, test, limit) {
    if (name %in% colnames(x)) test(x[, name], limit) %in% TRUE else logical(nrow(x))
  }
  !(beyond("log10_Fa", `>`, -10) | beyond("alpha", `>`, 2.5) | beyond("log10_NH", `<`, 20.5))
}

#' @rdname paper_sample
#' @export
select_features <- function(catalog, features = NULL, seed = 1) {
  catalog <- clean_catalog(catalog)
  x <- informative(complete_matrix(catalog, features))
  y <- known_response(catalog)
  if (ncol(x) < 2) stop_input("LASSO needs two or more features to choose among.")
  path <- seeded(seed, glmnet::cv.glmnet(scale(x), y, grouped = length(y) >= 30))
  coefficient <- as.vector(stats::coef(path, s = "lambda.1se"))[-1]
  data.frame(feature = colnames(x), coefficient, selected = coefficient != 0)
}

#' @rdname paper_sample
#' @export
outlier_weights <- function(catalog, formula = NULL) {
  catalog <- clean_catalog(catalog)
  formula <- check_formulas(list(formula %||% paper_formulas()$A1))[[1]]
  y <- known_response(catalog)
  if (length(y) <= length(formula) + 1) stop_input("The formula has more terms than bursts.")
  huber_weights(complete_matrix(catalog, unique(unlist(formula))), y, formula)
}

huber_weights <- function(x, y, formula) huber_regression(standard_design(x, formula)$x, y)$w

# Their model for bursts without a redshift: its ensemble and one global correction. The
# bursts that it cuts still count toward the intervals, since new bursts may be like them.
fit_paper_ensemble <- function(x, y, settings) {
  lost <- setdiff(settings$features, colnames(x))
  if (length(lost)) stop_input("The formulas need ", listing(lost), ".")
  kept <- paper_subsets(x, y, settings$formulas) == "training"
  fit <- fit_ensemble(x[kept, , drop = FALSE], y[kept], paper_library(settings$formulas))
  line <- transport_line(y[kept], fit$out_of_fold)
  predicted <- replace(predict_ensemble(fit$learners, x), kept, fit$out_of_fold)
  list(learners = fit$learners, correction = line, out_of_fold = line[1] + line[2] * predicted)
}
