test_that("intervals and draws are calibrated on new bursts", {
  predictions <- predict_redshift(shared_model(), simulate_catalog(1000, seed = 2))
  expect_sane(predictions)
  coverage <- interval_coverage(predictions)
  expect_lt(abs(coverage$coverage68 - 0.68), 0.08)
  expect_lt(abs(coverage$coverage95 - 0.95), 0.04)
  rmse <- redshift_metrics(predictions$z, predictions$z_pred)$rmse_log
  expect_lt(rmse, 1.15 * best_rmse(shared_model()$features))

  draws <- as.matrix(predictions[startsWith(names(predictions), "z_draw_")])
  expect_true(all(rowSums(draws < predictions$z_upper68) == 84))
  # One column is a realisation of the sample: its ranks are independent from burst to burst.
  expect_equal(sd(rowMeans(draws < draws[, 1])), sqrt(1 / 12), tolerance = 0.1)
})

test_that("a burst gets the same answer alone, in a batch, and whatever its redshift", {
  catalog <- simulate_catalog(30, seed = 3)
  catalog$log10_Fa[1:10] <- NA
  catalog$alpha[5:15] <- NA
  batch <- predict_redshift(shared_model(), catalog)
  answer <- is_prediction_column(names(batch))
  for (i in c(1, 7, 12, 30)) {
    alone <- predict_redshift(shared_model(), transform(catalog[i, ], z = NA))
    expect_equal(alone[answer], batch[i, answer], tolerance = 1e-10, ignore_attr = TRUE)
  }
})

test_that("errors and gaps widen the intervals", {
  bursts <- complete_bursts(20, seed = 4)
  width <- function(catalog) {
    p <- predict_redshift(shared_model(), catalog)
    mean(to_log(p$z_upper68) - to_log(p$z_lower68))
  }
  expect_gt(width(transform(bursts, log10_Fa_err = 1)), 1.2 * width(bursts))
  features <- shared_model()$features
  lost <- c("log10_Fa", "log10_peak_flux", "log10_fluence")
  expected <- best_rmse(setdiff(features, lost)) / best_rmse(features)
  expect_gt(expected, 1.2)
  expect_equal(width(replace(bursts, lost, NA)) / width(bursts), expected, tolerance = 0.12)
})

test_that("any burst gets a sane answer, and is flagged outside the training range", {
  columns <- catalog_columns()
  columns <- columns[match(shared_model()$features, columns$name), ]
  wild <- seeded(1, mapply(function(low, high) {
    replace(runif(200, low, high), runif(200) < 0.3, NA)
  }, columns$min, columns$max))
  colnames(wild) <- columns$name
  wild <- data.frame(grb = paste0("w", 0:200), rbind(NA, wild))
  expect_warning(predictions <- predict_redshift(shared_model(), wild), "differ from the training")
  short <- (wild$log10_T90 <= log10(2)) %in% TRUE
  expect_sane(predictions[!short, ])
  expect_true(all(is.na(predictions$z_pred[short])))
  expect_equal(predictions$n_imputed[1], 8)
  expect_true(predictions$no_better_than_mean[1])
  too_long <- which(wild$log10_T90 > 4)
  expect_true(all(predictions$outside_training[too_long]))
  expect_match(predictions$outside_features[too_long], "log10_T90")
  expect_false(any(predict_redshift(shared_model(), simulate_catalog(120))$outside_training))
  expect_refusal(predict_redshift(shared_model(), data.frame(z = 1)), "none of the model's")
})

test_that("the calibration recovers a known scatter and its trend", {
  predicted <- seq(0.3, 0.7, length.out = 4000)
  y <- predicted + seeded(1, rnorm(4000)) * sqrt((0.05 * exp(2 * (predicted - 0.5)))^2 + 0.001)
  calibration <- calibrate(y, predicted, 0.001)
  expect_equal(c(calibration$scatter / 0.05, calibration$slope / 2), c(1, 1), tolerance = 0.08)
  quantiles <- predictive_distribution(calibration, 0.5, 0.0075)$quantile(pnorm(c(-2, 1)))
  expect_equal(drop(quantiles), 0.5 + 0.1 * c(-2, 1), tolerance = 0.02)
})

test_that("the probabilities and the density are those of the quantiles", {
  bursts <- simulate_catalog(20, seed = 5)
  predicted <- predict_redshift(shared_model(), bursts)
  z <- seq(0.005, 12, by = 0.01)
  mass <- 0.01 * unname(predict_density(shared_model(), bursts, z))
  expect_equal(rowSums(mass), rep(1, 20), tolerance = 0.005)
  expect_lt(max(abs(rowSums(mass * outer(predicted$z_upper68, z, `>`)) - 0.84)), 0.01)
  expect_lt(max(abs(rowSums(mass[, z > 5]) - predicted$p_z_above_5)), 0.003)
  expect_true(all(predicted$p_z_above_6 > 0) && any(predicted$p_z_above_6 < 0.001))
  prior <- 0.01 * training_density(shared_model(), z)
  expect_equal(sum(prior * to_log(z)), mean(to_log(shared_model()$z)), tolerance = 0.02)
})

test_that("bursts that UVOT missed get intervals of their own, and are called uninformed", {
  bursts <- function(n, seed) {
    seeded(seed, {
      band <- ifelse(seq_len(n) %% 3 == 0, 7, sample(6, n, TRUE))
      y <- ifelse(band == 7, 0.5 + rnorm(n, sd = 0.18), 0.15 + 0.1 * band + rnorm(n, sd = 0.05))
      data.frame(grb = paste0("b", seq_len(n)), z = to_redshift(pmax(y, 0.01)), uvot_band = band)
    })
  }
  model <- train_redshift(bursts(300, 1), imputations = 1)
  new <- bursts(1500, 2)
  missed <- new$uvot_band == 7
  predicted <- predict_redshift(model_from_json(model_to_json(model)), new)
  for (rows in list(missed, !missed)) {
    expect_lt(abs(interval_coverage(predicted[rows, ])$coverage68 - 0.68), 0.07)
  }
  expect_equal(predicted$no_better_than_mean, missed)

  counted <- predict_redshift(model, transform(new[1:9, ], uvot_in_photometry = "yes"))
  unknown <- predict_redshift(model, transform(new[1:9, ], uvot_band = NA))
  expect_equal(counted$z_pred, unknown$z_pred)

  flat <- paste(1.01 * (13 / 1.01)^stats::ppoints(1000) - 1, collapse = " ")
  hedge <- transform(new[1:9, ], uvot_in_photometry = "yes", z_photometry_draws = flat)
  distant <- 0.01 * sum(training_density(model, seq(4.005, 10, 0.01)))
  expected <- (unknown$p_z_above_4 + distant) / 2
  expect_lt(max(abs(predict_redshift(model, hedge)$p_z_above_4 - expected)), 0.005)

  model$groups <- NULL # the control: one calibration for all
  expect_lt(interval_coverage(predict_redshift(model, new[missed, ]))$coverage68, 0.6)
})

test_that("draws from the colours multiply the features' density, without their own prior", {
  burst <- simulate_catalog(1, seed = 6)
  with_draws <- function(y) {
    burst$z_photometry_draws <- paste(signif(to_redshift(y), 5), collapse = " ")
    predict_redshift(shared_model(), burst)
  }
  columns <- c("z_pred", interval_columns)
  flat <- with_draws(qunif(ppoints(500), to_log(0.01), to_log(12)))
  expect_equal(flat[columns], predict_redshift(shared_model(), burst)[columns], tolerance = 0.03)

  z <- seq(0.005, 10, by = 0.01)
  product <- drop(predict_density(shared_model(), burst, z)) * dnorm(to_log(z), 0.75, 0.08)
  joint <- with_draws(qnorm(ppoints(500), 0.75, 0.08))
  expect_equal(joint$p_z_above_4, sum(product[z > 4]) / sum(product), tolerance = 0.03)
  expect_gt(with_draws(qnorm(ppoints(100), to_log(11), 0.005))$z_lower95, 10)
  expect_refusal(with_draws(1:3 / 10), "20 or more redshifts")
})

test_that("only a training burst has a cross-validated estimate", {
  predicted <- predict(shared_model(), rbind(simulate_catalog(120), simulate_catalog(2, seed = 2)))
  expect_equal(to_log(predicted$z_out_of_fold), c(shared_model()$out_of_fold, NA, NA))
  rmse <- function(z) redshift_metrics(predicted$z[1:120], z[1:120])$rmse_log
  expect_gt(rmse(predicted$z_out_of_fold), rmse(predicted$z_pred))
  expect_equal(summary(shared_model())$rmse_log[["cross_validated"]], rmse(predicted$z_out_of_fold))
  expect_equal(summary(predicted)$p_z_above_5, predicted$p_z_above_5)
  withr::local_pdf(NULL)
  expect_no_error(plot(shared_model()))
  expect_no_error(plot(predicted[1:5, ]))
})
