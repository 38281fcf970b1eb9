n_draws <- 100
interval_columns <- c("z_lower68", "z_upper68", "z_lower95", "z_upper95")
distant_redshifts <- 4:6
tail_columns <- paste0("p_z_above_", distant_redshifts)

#' Predict redshifts
#'
#' Each burst's gaps are filled, and its values moved by their errors, 100 times. The spread of the
#' predictions joins the model's own scatter. A burst gets the same answer alone or in a batch.
#'
#' @param model A model from [train_redshift()] or [load_model()].
#' @param catalog A catalogue, as [clean_catalog()] takes it. Its redshifts are not looked at.
#' @return The catalogue's columns, and:
#' * `z_pred`, the estimate, which has the least squared error in log10(1 + z);
#' * `z_lower68`, `z_upper68`, `z_lower95` and `z_upper95`, central intervals;
#' * `p_z_above_4`, `p_z_above_5` and `p_z_above_6`, the probabilities of a distant burst;
#' * `no_better_than_mean`, whether the features say next to nothing of this burst's redshift;
#' * `reason`, why a row has no estimate, as for a short burst;
#' * `z_out_of_fold`, the cross-validated estimate, for a burst that the model was trained on;
#' * `n_imputed`, how many of the model's features the burst lacks;
#' * `outside_training` and `outside_features`, whether and where it leaves the training range;
#' * `z_draw_001` to `z_draw_100`, equally probable redshifts in an order of the burst's own.
#' @section Colours:
#' A column `z_photometry_draws` may hold draws of z from a burst's colours alone, parted by spaces,
#' under a prior flat in log(1 + z) from z = 0.01 to 12. That prior is divided out, and the result
#' follows both kinds of evidence. Where a column `uvot_in_photometry` is true, `uvot_band` is left
#' out, so that UVOT's magnitudes do not count twice. Half of the features' density is then that of
#' the training bursts.
#' @examples
#' model <- train_redshift(simulate_catalog(40), features = c("log10_Fa", "log10_Ta"))
#' predict_redshift(model, data.frame(log10_Fa = -12.5, log10_Ta = 3.9))[1:9]
#' @export
predict_redshift <- function(model, catalog) {
  catalog <- checked_bursts(model, catalog)
  predictions <- predict_bursts(model, catalog)
  class(predictions) <- c("grbstat_predictions", "data.frame")
  structure(predictions, notes = attr(catalog, "notes"))
}

checked_bursts <- function(model, catalog) {
  if (!inherits(model, "grbstat_model")) {
    stop_input("model must come from train_redshift() or load_model().")
  }
  catalog <- clean_catalog(catalog)
  absent <- setdiff(model$features, names(catalog))
  if (length(absent) == length(model$features) && !"z_photometry_draws" %in% names(catalog)) {
    stop_input("The catalogue has none of the model's features: ", listing(absent), ".")
  }
  if (length(absent)) {
    warn_user("The catalogue has no ", listing(absent), "; imputing them widens the intervals.")
  }
  warn_if_shifted(model, feature_matrix(catalog[!is_short(catalog), ], model$features))
  catalog
}

# The features `x` that count, with each burst's `mean`, `variance` and calibration `group`.
burst_moments <- function(model, catalog) {
  x <- feature_matrix(catalog, model$features)
  x[uvot_in_photometry(catalog), model$features == "uvot_band"] <- NA
  moments <- predictive_moments(model, x, feature_matrix(catalog, error_name(model$features)))
  group <- uvot_group(x)
  group[!group %in% names(model$groups)] <- "all"
  list(x = x, mean = moments$mean + group_offsets(model, group), variance = moments$variance,
       group = group)
}

group_offsets <- function(model, group) {
  offsets <- vapply(model$groups, `[[`, 0, "offset")[group]
  unname(replace(offsets, is.na(offsets), 0))
}

group_calibration <- function(model, group) model$groups[[group]] %||% model$calibration

# A matrix with a row for each burst, from a function of a group's distribution and means.
by_calibration <- function(model, bursts, describe) {
  members <- split(seq_along(bursts$mean), bursts$group)
  parts <- Map(function(rows, group) {
    mean <- bursts$mean[rows]
    calibration <- group_calibration(model, group)
    describe(predictive_distribution(calibration, mean, bursts$variance[rows]), mean)
  }, members, names(members))
  do.call(rbind, parts)[order(unlist(members)), , drop = FALSE]
}

predict_bursts <- function(model, catalog) {
  bursts <- burst_moments(model, catalog)
  table <- by_calibration(model, bursts, function(distribution, mean) {
    # Next to z = 0 the distribution is cut, and the estimate has to follow it.
    quartiles <- distribution$quantile(c(0.25, 0.75))
    describe_distribution(distribution, clamp(mean, quartiles[, 1], quartiles[, 2]))
  })
  is_draw <- startsWith(colnames(table), "z_draw_")
  no_better <- no_better_than_mean(model, to_log(table[, is_draw, drop = FALSE])) |
    bursts$group %in% unpredictable_groups(model)
  colours <- photometry_draws(catalog)
  left_out <- uvot_in_photometry(catalog) & "uvot_band" %in% model$features
  if (any(left_out)) training <- training_distribution(model, 1.01 * reference_range[2])
  for (i in which(lengths(colours) > 0)) {
    calibration <- group_calibration(model, bursts$group[i])
    calibration$z_max <- max(calibration$z_max, 1.01 * reference_range[2])
    features <- predictive_distribution(calibration, bursts$mean[i], bursts$variance[i])
    if (left_out[i]) features <- hedged(features, training)
    joint <- with_photometry(features, colours[[i]])
    table[i, ] <- describe_distribution(joint, joint$mean)
  }
  short <- is_short(catalog)
  table[short, ] <- NA
  range <- training_range(model)
  outside <- t(t(bursts$x) < range[1, ] | t(bursts$x) > range[2, ])
  trained <- match(burst_key(catalog$grb), burst_key(model$grb))
  trained[!(abs(model$z[trained] - catalog$z) < 0.01) %in% TRUE] <- NA # unnamed rows are numbered
  if (!"z_pred" %in% names(catalog)) names(catalog)[names(catalog) == "reason"] <- "own_reason"
  data.frame(
    catalog[!is_prediction_column(names(catalog))],
    table[, !is_draw, drop = FALSE],
    no_better_than_mean = no_better & !short,
    reason = ifelse(short, "A short burst (T90 of 2 s or less): the model is of long ones.", ""),
    z_out_of_fold = to_redshift(as.numeric(model$out_of_fold)[trained]),
    n_imputed = as.integer(rowSums(is.na(bursts$x))),
    outside_training = rowSums(outside, na.rm = TRUE) > 0,
    outside_features = apply(outside, 1, function(row) toString(model$features[which(row)])),
    shuffle_draws(signif(table[, is_draw, drop = FALSE], 5), catalog$grb),
    check.names = FALSE, row.names = NULL
  )
}

describe_distribution <- function(distribution, estimate) {
  table <- cbind(
    to_redshift(cbind(estimate, distribution$quantile(c(0.16, 0.84, 0.025, 0.975)))),
    distribution$between(to_log(distant_redshifts), rep(Inf, length(distant_redshifts))),
    to_redshift(distribution$quantile(stats::ppoints(n_draws)))
  )
  draws <- sprintf("z_draw_%03d", seq_len(n_draws))
  colnames(table) <- c("z_pred", interval_columns, tail_columns, draws)
  table
}

# The expected error is at least 90% of that of guessing the training mean, both for this burst and
# for a training burst: the distribution is neither narrower than the training set's nor elsewhere.
no_better_than_mean <- function(model, draws) {
  y <- to_log(model$z)
  own <- rowMeans((draws - rowMeans(draws))^2)
  own >= 0.9^2 * pmax(stats::var(y), rowMeans((draws - mean(y))^2))
}

# The groups within which cross-validation found the same, whatever a burst's estimate.
unpredictable_groups <- function(model) {
  y <- to_log(model$z)
  group <- uvot_group(replace(model$tables[[1]], model$imputed, NA))
  Filter(function(name) {
    rows <- which(group == name)
    error <- mean((y - model$out_of_fold)[rows]^2)
    isTRUE(error >= 0.9^2 * max(stats::var(y), stats::var(y[rows])))
  }, names(model$groups))
}

is_prediction_column <- function(names) {
  others <- c("no_better_than_mean", "reason", "n_imputed", "outside_training", "outside_features")
  names %in% c("z_pred", "z_out_of_fold", interval_columns, tail_columns, others) |
    grepl("^z_draw_\\d+$", names)
}

training_range <- function(model) apply(model$tables[[1]], 2, range)

# Each burst's mean prediction over its imputations, and the variance over its errors as well. The
# model learnt from noisy values, so averaging over the noise would blur the mean a second time.
predictive_moments <- function(model, x, errors) {
  unstated <- is.na(errors)
  errors[unstated] <- model$typical_errors[col(errors)[unstated]]
  # No trend is followed further than a tenth of the training range beyond its ends.
  range <- training_range(model)
  margin <- (range[2, ] - range[1, ]) / 10
  rein_in <- function(x) t(clamp(t(x), range[1, ] - margin, range[2, ] + margin))
  chunks <- split(seq_len(nrow(x)), (seq_len(nrow(x)) - 1) %/% 500) # bounds the memory
  moments <- lapply(chunks, function(rows) {
    variants <- draw_variants(model, rein_in(x[rows, , drop = FALSE]), errors[rows, , drop = FALSE])
    y <- lapply(variants, function(copies) {
      raw <- predict_ensemble(model$learners, rein_in(copies))
      matrix(bound_response(model, model$correction[1] + model$correction[2] * raw), length(rows))
    })
    cbind(rowMeans(y$filled), rowMeans((y$moved - rowMeans(y$moved))^2))
  })
  moments <- do.call(rbind, moments)
  list(mean = moments[, 1], variance = moments[, 2])
}

bound_response <- function(model, y) clamp(y, to_log(min(model$z)), to_log(max(model$z)))

# Sorted draws would make every burst nearest in the first column. The order follows the name.
shuffle_draws <- function(draws, names) {
  hash <- function(name) {
    bytes <- as.integer(charToRaw(name))
    Reduce(function(h, byte) (h * 257 + byte) %% .Machine$integer.max, bytes, 0)
  }
  keys <- enc2utf8(burst_key(names))
  seeded(0, for (i in seq_along(keys)) {
    set.seed(hash(keys[i]))
    draws[i, ] <- sample(draws[i, ])
  })
  draws
}

# X-ray and optical plateaus share their column names but not their values.
warn_if_shifted <- function(model, x) {
  training <- model$tables[[1]]
  shift <- (colMeans(x, na.rm = TRUE) - colMeans(training)) / apply(training, 2, stats::sd)
  shifted <- which(abs(shift) > 1 + 3 * sqrt(1 / colSums(!is.na(x)) + 1 / nrow(training)))
  if (length(shifted)) {
    warn_user(
      "These bursts differ from the training bursts in ", listing(model$features[shifted]),
      ". Check the units and the waveband: the intervals may not hold."
    )
  }
}
