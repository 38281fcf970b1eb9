#' Measure the accuracy of redshift predictions
#'
#' The nested protocol trains a whole model without each fold, and scores every long burst. That is
#' the accuracy to expect for a burst whose redshift is unknown. The protocol `"paper"` follows
#' Dainotti et al. (2024), whose last stages use the true redshift.
#'
#' @inheritParams train_redshift
#' @param folds Number of folds.
#' @param repeats For the protocol `"paper"`, how many times to repeat the cross-validation (100).
#' @param workers Number of processes. The result does not depend on it.
#' @return A list with `predictions`, `metrics` (see [redshift_metrics()]), the learners' mean
#'   `weights`, each feature's `importance`, `settings` and `notes`.
#'
#'   The nested protocol adds `coverage68`, `coverage95` and `rmse_log_mean`, the error of always
#'   predicting the training mean, to the metrics. Its `groups` give those scores for the bursts
#'   that UVOT saw or missed, and for those marked `no_better_than_mean`.
#'
#'   The protocol `"paper"` gives its last stage's metrics, and adds `stages` (the metrics of each,
#'   whether it used the true redshift, and `r_shuffled`, what it makes of shuffled predictions),
#'   `cones`, `lasso`, `missing` and `imputation`.
#' @examples
#' catalog <- simulate_catalog(40)
#' validate_redshift(catalog, features = c("log10_Fa", "log10_Ta"), folds = 2)$metrics
#' @export
validate_redshift <- function(catalog, features = NULL, include = NULL, protocol = "nested",
                              formulas = NULL, imputations = NULL, folds = 10, repeats = NULL,
                              seed = 1, workers = 1) {
  workers <- check_count(workers, "workers", 1, 1024)
  plan <- plan_validation(
    catalog, features, include, protocol, formulas, imputations, folds, repeats, seed
  )
  outcomes <- parallel::mclapply(
    seq_len(count_jobs(plan)), function(job) guarded_call(run_job, list(plan, job)),
    mc.cores = if (.Platform$OS.type == "windows") 1 else workers
  )
  for (outcome in outcomes) {
    if (!is.list(outcome)) stop("A worker process died.", call. = FALSE)
    if (!is.null(outcome$error)) stop_input(outcome$error)
  }
  for (text in unique(unlist(lapply(outcomes, `[[`, "warnings")))) warn_user(text)
  finish_validation(plan, lapply(outcomes, `[[`, "value"))
}

# A validation is a plan, jobs that may run anywhere, and a summary. Python calls these too, with
# its own parallel map. The plan holds each job's seed.
plan_validation <- function(catalog, features = NULL, include = NULL, protocol = "nested",
                            formulas = NULL, imputations = NULL, folds = 10, repeats = NULL,
                            seed = 1) {
  bursts <- training_bursts(catalog)
  settings <- model_settings(bursts, features, include, protocol, formulas, imputations)
  settings$folds <- check_count(folds, "folds", 2, nrow(bursts))
  settings$seed <- check_count(seed, "seed", 0, .Machine$integer.max)
  notes <- c(attr(bursts, "notes"), unused_columns_note(bursts, settings$features))
  if (protocol == "paper") {
    settings$repeats <- check_count(repeats %||% 100, "repeats", 1, 1000)
    return(c(plan_paper(bursts, settings), list(settings = settings, notes = notes)))
  }
  if (!is.null(repeats)) {
    stop_input("repeats belongs to the protocol 'paper'; for the nested one, vary the seed.")
  }
  left <- nrow(bursts) - ceiling(nrow(bursts) / folds)
  if (left < least_bursts - 1) {
    stop_input(folds, " folds leave only ", left, " bursts to train on. Use more folds.")
  }
  seeded(seed, list(
    bursts = bursts, fold = assign_folds(nrow(bursts), folds), seeds = draw_seeds(folds),
    settings = settings, notes = notes
  ))
}

count_jobs <- function(plan) length(plan$seeds)

# Bursts, summed over the ensembles to fit: a measure of the time.
count_work <- function(plan) {
  nrow(plan$bursts) * plan$settings$folds * (plan$settings$repeats %||% 1)
}

run_job <- function(plan, job) {
  if (plan$settings$protocol == "paper") run_paper_job(plan, job) else run_fold(plan, job)
}

finish_validation <- function(plan, results) {
  finish <- if (plan$settings$protocol == "paper") finish_paper else finish_nested
  validation <- c(finish(plan, results), plan[c("settings", "notes")])
  structure(validation, class = "grbstat_validation")
}

# For JSON and Python, where I() keeps a list of one item a list.
as_plain <- function(validation) {
  plain <- unclass(validation)
  plain$settings$features <- I(plain$settings$features)
  plain$notes <- I(as.character(plain$notes))
  plain
}

#' @export
print.grbstat_validation <- function(x, ...) {
  writeLines(describe_validation(x))
  invisible(x)
}

describe_validation <- function(validation) {
  stages <- validation$stages
  if (!is.null(stages)) {
    return(c(
      "As in Dainotti et al. (2024). A burst of unknown redshift cannot have the stages marked *.",
      sprintf("%-24s%5s%7s%12s%10s", "stage", "n", "r", "r_shuffled", "rmse_log"),
      sprintf(
        "%-24s%5d%7.2f%12.2f%10.3f", paste0(stages$stage, ifelse(stages$uses_true_z, " *", "")),
        stages$n, stages$r, stages$r_shuffled, stages$rmse_log
      )
    ))
  }
  m <- validation$metrics
  c(
    sprintf("Nested cross-validation of %d bursts: r = %.2f, RMSE in z = %.2f", m$n, m$r, m$rmse),
    sprintf("RMSE in log10(1+z): %.3f (the mean alone: %.3f)", m$rmse_log, m$rmse_log_mean),
    sprintf(
      "The 68%% and 95%% intervals hold %.0f%% and %.0f%%", 100 * m$coverage68, 100 * m$coverage95
    )
  )
}

fold_model <- function(plan, fold) {
  fit_model(plan$bursts[plan$fold != fold, , drop = FALSE], plan$settings, plan$seeds[fold])
}

run_fold <- function(plan, fold) {
  model <- fold_model(plan, fold)
  list(
    predictions = predict_bursts(model, plan$bursts[plan$fold == fold, , drop = FALSE]),
    mean = mean(to_log(model$z)),
    weights = learner_table(model$learners),
    importance = relative_importance(model, seed = plan$seeds[fold])
  )
}

finish_nested <- function(plan, results) {
  predictions <- stack_results(results, "predictions")[order(order(plan$fold)), ]
  rownames(predictions) <- NULL
  means <- vapply(results, `[[`, 0, "mean")[plan$fold]
  list(
    predictions = predictions,
    metrics = c(
      redshift_metrics(predictions$z, predictions$z_pred),
      interval_coverage(predictions),
      rmse_log_mean = error_summary(to_log(predictions$z), means)$rmse
    ),
    groups = group_scores(predictions, means),
    weights = average_by_first(stack_results(results, "weights")),
    importance = average_by_first(stack_results(results, "importance"))
  )
}

# The scores of all the bursts, and of those that UVOT saw, missed or left no better than the mean.
group_scores <- function(predictions, means) {
  rows <- seq_len(nrow(predictions))
  members <- c(
    list(all = rows), split(rows, uvot_group(feature_matrix(predictions, "uvot_band"))),
    list(no_better_than_mean = which(predictions$no_better_than_mean))
  )
  members <- members[lengths(members) > 1]
  scores <- lapply(members, function(rows) {
    y <- to_log(predictions$z[rows])
    data.frame(
      n = length(rows), rmse_log = error_summary(y, to_log(predictions$z_pred[rows]))$rmse,
      rmse_log_mean = error_summary(y, means[rows])$rmse, interval_coverage(predictions[rows, ])
    )
  })
  data.frame(group = names(members), do.call(rbind, scores), row.names = NULL)
}

stack_results <- function(results, name) do.call(rbind, lapply(results, `[[`, name))

# The mean of each other column for each value of the first, largest first.
average_by_first <- function(table) {
  means <- stats::aggregate(table[-1], table[1], mean)
  data.frame(means[order(-means[[2]]), ], row.names = NULL)
}
