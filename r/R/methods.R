#' Methods for models, predictions and validations
#'
#' `predict()` calls [predict_redshift()]. The `summary()` of a model gives its learners, feature
#' importance and its cross-validated error; of predictions, their main columns; and of a
#' validation, its metrics, by UVOT's detection too. `plot()` of a model shows its cross-validated
#' estimates and its features' importance; of predictions, each burst's intervals.
#'
#' @param object,x A model, the result of [predict_redshift()], or a validation.
#' @param newdata A catalogue, as [clean_catalog()] takes it.
#' @param ... Not used.
#' @return `summary()` returns a list for a model, and otherwise a data frame.
#' @examples
#' model <- train_redshift(simulate_catalog(40), features = c("log10_Fa", "log10_Ta"))
#' summary(model)
#' predicted <- predict(model, simulate_catalog(5, seed = 2))
#' summary(predicted)
#' plot(predicted)
#' @name grbstat-methods
#' @export
predict.grbstat_model <- function(object, newdata, ...) {
  if (missing(newdata)) {
    stop_input("Give the bursts as newdata. For the training bursts, use validate_redshift().")
  }
  predict_redshift(object, newdata)
}

#' @rdname grbstat-methods
#' @export
summary.grbstat_model <- function(object, ...) {
  y <- to_log(object$z)
  rmse <- if (length(object$out_of_fold)) error_summary(y, object$out_of_fold)$rmse else NA
  list(
    bursts = length(y),
    rmse_log = c(cross_validated = rmse, mean_alone = stats::sd(y)),
    learners = learner_table(object$learners),
    importance = relative_importance(object)
  )
}

#' @rdname grbstat-methods
#' @export
plot.grbstat_model <- function(x, ...) {
  importance <- relative_importance(x)
  if (length(x$out_of_fold)) {
    withr::local_par(mfrow = c(1, 2))
    z_pred <- to_redshift(x$out_of_fold)
    draw_redshifts(x$z, z_pred, z_pred, z_pred, "Cross-validated")
  }
  draw_bars(importance$feature, importance$importance, "Relative importance")
}

#' @rdname grbstat-methods
#' @export
summary.grbstat_predictions <- function(object, ...) {
  main <- c("grb", "z_pred", interval_columns, tail_columns, "no_better_than_mean", "reason")
  if (all(main %in% names(object))) as.data.frame(object)[main] else NextMethod()
}

#' @rdname grbstat-methods
#' @export
plot.grbstat_predictions <- function(x, ...) {
  if (!all(c("grb", "z", "z_pred", interval_columns) %in% names(x))) {
    return(NextMethod())
  }
  x <- x[order(x$z_pred, na.last = NA), ]
  if (!nrow(x)) stop_input("No burst has a prediction to plot.")
  withr::local_par(mar = c(5, 8, 3, 1))
  rank <- seq_len(nrow(x))
  plot(
    x$z_pred, rank,
    xlim = c(0, max(x$z_upper95, x$z, na.rm = TRUE)), ylim = c(0.5, nrow(x) + 0.5), yaxt = "n",
    xlab = "Redshift", ylab = "", pch = 20, main = "68% and 95% intervals; crosses are measured",
    panel.first = {
      graphics::segments(x$z_lower95, rank, x$z_upper95, rank, col = ink["sky"])
      graphics::segments(x$z_lower68, rank, x$z_upper68, rank, col = ink["blue"], lwd = 3)
    }
  )
  graphics::points(x$z, rank, pch = 4, col = ink["red"])
  graphics::axis(2, rank, x$grb, las = 1, tick = FALSE)
  invisible()
}

#' @rdname grbstat-methods
#' @export
summary.grbstat_validation <- function(object, ...) {
  object$stages %||% object$groups
}
