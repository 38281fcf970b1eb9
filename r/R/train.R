#' Train a redshift model
#'
#' Missing features are imputed by mice, and a SuperLearner is fitted to log10(1 + z) on the pooled
#' imputations. Its out-of-fold residuals calibrate the intervals. Short bursts and bursts without
#' a redshift are left out.
#'
#' @param catalog A catalogue, as [clean_catalog()] takes it.
#' @param features The columns to learn from. The default is every known feature but `log10_NH`,
#'   which Swift fits at the burst's redshift when that is known.
#' @param include Columns to use as well, such as `"log10_NH"` or the user's own.
#' @param protocol `"nested"`, the default, or `"paper"` for the cuts, formulas and global bias
#'   correction of Dainotti et al. (2024).
#' @param formulas For the protocol `"paper"`, formulas to use in place of [paper_formulas()].
#' @param imputations Number of imputations. A model has 10 by default, or 20 with `"paper"`.
#' @param seed Seed of the random numbers.
#' @return A model: a list of plain data, for [predict_redshift()] and [save_model()].
#' @examples
#' model <- train_redshift(simulate_catalog(60), imputations = 2)
#' model
#' predict_redshift(model, simulate_catalog(3, seed = 2))[c("grb", "z", "z_pred")]
#' @export
train_redshift <- function(catalog, features = NULL, include = NULL, protocol = "nested",
                           formulas = NULL, imputations = NULL, seed = 1) {
  bursts <- training_bursts(catalog)
  settings <- model_settings(bursts, features, include, protocol, formulas, imputations)
  model <- fit_model(bursts, settings, seed)
  model$notes <- c(attr(bursts, "notes"), unused_columns_note(bursts, settings$features))
  model
}

model_settings <- function(bursts, features, include, protocol, formulas, imputations) {
  if (check_choice(protocol, "protocol", c("nested", "paper")) == "paper") {
    if (length(c(features, include))) {
      stop_input("The protocol 'paper' takes its features from its formulas; name no others.")
    }
    formulas <- check_formulas(formulas %||% paper_formulas())
    features <- unique(unlist(formulas))
  } else if (!is.null(formulas)) {
    stop_input("formulas belong to the protocol 'paper'; the default picks its own terms.")
  }
  list(
    protocol = protocol,
    features = choose_features(bursts, features, include),
    formulas = formulas,
    imputations = imputations %||% c(nested = 10, paper = 20)[[protocol]]
  )
}

check_formulas <- function(formulas) {
  is_formula <- function(terms) {
    is.list(terms) && length(terms) && all(vapply(terms, is.character, TRUE))
  }
  if (!is.list(formulas) || !length(formulas) || !all(vapply(formulas, is_formula, TRUE))) {
    stop_input("Each formula must be a list of terms, and each term a list of feature names.")
  }
  stats::setNames(formulas, names(formulas) %||% paste0("F", seq_along(formulas)))
}

# Everything that a model learns, it learns here and from these bursts alone.
fit_model <- function(bursts, settings, seed) {
  x <- informative(feature_matrix(bursts, settings$features))
  y <- to_log(bursts$z)
  model <- seeded(seed, {
    tables <- complete_tables(x, settings$imputations)
    fit <- if (settings$protocol == "paper") fit_paper_ensemble else fit_default_ensemble
    c(list(tables = tables), fit(pool_tables(tables), y, settings))
  })
  errors <- feature_matrix(bursts, error_name(colnames(x)))
  typical <- apply(errors, 2, function(e) if (all(is.na(e))) 0 else stats::median(e, na.rm = TRUE))
  model <- c(model, list(
    protocol = settings$protocol, seed = seed, features = colnames(x), grb = bursts$grb,
    z = bursts$z, imputed = is.na(x), typical_errors = unname(typical),
    versions = package_versions()
  ))
  variance <- predictive_moments(model, x, errors)$variance
  predicted <- bound_response(model, unname(model$out_of_fold))
  model$calibration <- calibrate(y, predicted, variance)
  model$groups <- calibrate_groups(y, predicted, variance, uvot_group(x))
  model$out_of_fold <- predicted + group_offsets(model, uvot_group(x))
  structure(model, class = "grbstat_model")
}

fit_default_ensemble <- function(x, y, settings) {
  library <- default_library(colnames(x), length(y))
  fit <- fit_ensemble(x, y, library, shrunken_weights(match("gp", names(library))))
  c(fit, list(correction = c(0, 1)))
}

package_versions <- function() {
  packages <- c("arm", "glmnet", "MASS", "mgcv", "mice", "SuperLearner")
  versions <- lapply(packages, function(name) as.character(utils::packageVersion(name)))
  c(list(R = as.character(getRversion())), stats::setNames(versions, packages))
}

#' @export
print.grbstat_model <- function(x, ...) {
  writeLines(describe_model(x))
  invisible(x)
}

describe_model <- function(model) {
  weights <- learner_table(model$learners)
  weights <- weights[weights$weight > 0, ]
  weights <- weights[order(-weights$weight), ]
  c(
    sprintf("Redshift model (%s protocol), trained on %d bursts", model$protocol, length(model$z)),
    paste("Features:", toString(model$features)),
    paste("Weights:", toString(sprintf("%s %.2f", weights$learner, weights$weight))),
    model$notes
  )
}
