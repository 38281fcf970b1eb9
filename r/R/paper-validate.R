# Dainotti et al. (2024): repeated cross-validation of the cleaned sample, then two corrections.

n_simulations <- 100
n_shuffles <- 100

plan_paper <- function(bursts, settings) {
  sample <- paper_sample(bursts, settings$formulas, settings$imputations, settings$seed)
  completed <- sample$catalog
  errors <- feature_matrix(bursts, error_name(settings$features))
  known <- intersect(known_features(), names(bursts))
  usable <- union(known[colSums(is.na(completed[known])) == 0], settings$features)
  cleaned <- completed[completed$subset %in% c("training", "outlier"), ]
  list(
    bursts = completed,
    x = feature_matrix(completed, settings$features),
    errors = replace(errors, is.na(errors), 0),
    training = which(completed$subset == "training"),
    seeds = seeded(settings$seed, draw_seeds(settings$repeats + 2))[-(1:2)],
    imputation = sample$imputation,
    missing = missing_pattern(bursts, usable),
    lasso = if (length(usable) > 1) select_features(cleaned, usable, settings$seed)
  )
}

# One repeat: each training burst's out-of-fold prediction and Monte Carlo extremes.
run_paper_job <- function(plan, job) {
  x <- plan$x[plan$training, , drop = FALSE]
  y <- to_log(plan$bursts$z[plan$training])
  errors <- plan$errors[plan$training, , drop = FALSE]
  library <- paper_library(plan$settings$formulas)
  split <- repeat_folds(length(y), plan$settings$folds, plan$seeds[job])
  predicted <- matrix(0, length(y), 3)
  for (fold in unique(split$fold)) {
    held <- split$fold == fold
    predicted[held, ] <- seeded(split$seeds[fold], {
      fit <- fit_ensemble(x[!held, , drop = FALSE], y[!held], library)
      with_error_bars(fit$learners, x[held, , drop = FALSE], errors[held, , drop = FALSE])
    })
  }
  predicted
}

repeat_folds <- function(n, folds, seed) {
  seeded(seed, list(fold = assign_folds(n, folds), seeds = draw_seeds(folds)))
}

# Columns: the prediction, and the least and greatest over simulated copies of each burst.
with_error_bars <- function(learners, x, errors) {
  rows <- rep(seq_len(nrow(x)), n_simulations)
  copies <- x[rows, , drop = FALSE] + errors[rows, ] * stats::rnorm(length(rows) * ncol(x))
  predicted <- predict_ensemble(learners, x)
  simulated <- cbind(predicted, matrix(predict_ensemble(learners, copies), nrow(x)))
  cbind(predicted, apply(simulated, 1, min), apply(simulated, 1, max), deparse.level = 0)
}

finish_paper <- function(plan, results) {
  bursts <- plan$bursts
  training <- plan$training
  x <- plan$x[training, , drop = FALSE]
  seeded(plan$settings$seed, {
    fit <- fit_ensemble(x, to_log(bursts$z[training]), paper_library(plan$settings$formulas))
    predicted <- with_error_bars(fit$learners, plan$x, plan$errors)
    importance <- local_importance(fit$learners, x)
  })
  fitted <- bounded_redshift(predicted[, 1])
  predicted[training, ] <- pool_tables(results)
  predictions <- bursts[!is_prediction_column(names(bursts))]
  predictions[c("z_pred", "z_min", "z_max")] <- as.data.frame(bounded_redshift(predicted))
  predictions$z_fitted <- fitted
  predictions$large_error <- (predictions$z_max - predictions$z_min) / 2 >= predictions$z_pred

  cones <- redshift_cones(bursts$z[training], predictions$z_pred[training])
  kept <- training[!cones$catastrophic]
  predictions$catastrophic <- seq_along(fitted) %in% training[cones$catastrophic]
  predictions$z_corrected <- NA_real_
  predictions$z_corrected[kept] <- correct_bias(bursts$z[kept], predictions$z_pred[kept])
  stages <- seeded(plan$settings$seed, stage_table(predictions))
  last <- as.list(stages[nrow(stages), ])
  c(
    list(
      predictions = predictions,
      metrics = last[setdiff(names(last), c("stage", "uses_true_z"))],
      stages = stages,
      cones = list(sigma = cones$sigma),
      weights = average_by_first(learner_table(fit$learners)),
      importance = importance
    ),
    plan[c("lasso", "missing", "imputation")]
  )
}

# Each stage is the bursts that it starts from, and what it does to their (z, z_pred).
stage_table <- function(predictions) {
  unchanged <- function(z, z_pred) list(z, z_pred)
  global <- function(z, z_pred) list(z, correct_bias(z, z_pred, breaks = NULL))
  trimmed <- function(z, z_pred) {
    kept <- !redshift_cones(z, z_pred)$catastrophic
    list(z[kept], z_pred[kept])
  }
  corrected <- function(z, z_pred) {
    pair <- trimmed(z, z_pred)
    list(pair[[1]], correct_bias(pair[[1]], pair[[2]]))
  }
  stage <- function(name, subset, uses_true_z, change) {
    rows <- predictions$subset %in% subset
    score <- function(z_pred) do.call(redshift_metrics, change(predictions$z[rows], z_pred))
    z_pred <- predictions$z_pred[rows]
    r_shuffled <- mean(replicate(n_shuffles, score(sample(z_pred))$r))
    data.frame(stage = name, uses_true_z, score(z_pred), r_shuffled)
  }
  rbind(
    stage("all_bursts", predictions$subset, FALSE, unchanged),
    if (sum(predictions$subset == "test") > 1) stage("test_set", "test", FALSE, unchanged),
    stage("cross_validated", "training", TRUE, unchanged),
    stage("global_correction", "training", TRUE, global),
    stage("without_catastrophic", "training", TRUE, trimmed),
    stage("regional_correction", "training", TRUE, corrected)
  )
}
