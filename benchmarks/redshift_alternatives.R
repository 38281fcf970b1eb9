# What else was tried for the default model: each learner alone, derived features, and bursts
# borrowed from the other catalogues.
#
#   GRBSTAT_DATA=folder Rscript benchmarks/redshift_alternatives.R
#
# The folds have seeds of their own, apart from those that docs/validation/redshifts.md reports. To be quick,
# each table is imputed once, without its redshifts. About two minutes.

pkgload::load_all("r", quiet = TRUE)
bursts <- function(file) {
  catalog <- suppressWarnings(read_catalog(file.path(Sys.getenv("GRBSTAT_DATA"), "redshift", file)))
  suppressWarnings(training_bursts(correct_optical(catalog)))
}
catalogs <- list(
  optical = bursts("optical_data.csv"), xray = bursts("combined_data_with_redshift_V8.csv")
)
swift <- bursts("grb_table_1595464783.txt")
complete <- function(x) seeded(1, pool_tables(complete_tables(x, 5)))

# Only the first n rows are ever held out; any others always train.
cross_validate <- function(fit, x, y, n = length(y)) {
  mean(vapply(101:103, function(seed) {
    seeded(seed, {
      errors <- lapply(split(seq_len(n), assign_folds(n, 10)), function(held) {
        predict_ensemble(fit(x[-held, ], y[-held]), x[held, ]) - y[held]
      })
      sqrt(mean(unlist(errors)^2))
    })
  }, 0))
}

alone <- function(name) {
  function(x, y) list(c(default_library(colnames(x), length(y))[[name]](x, y), weight = 1))
}

plain_gp <- function(x, y) {
  list(c(learner(main_effects(colnames(x)), fit_gaussian_process)(x, y), weight = 1))
}

results <- vapply(names(catalogs), function(name) {
  own <- catalogs[[name]]
  features <- choose_features(own)
  x <- complete(feature_matrix(own, features))
  y <- to_log(own$z)
  learners <- names(default_library(features, nrow(x)))
  nnls <- function(x, y) fit_ensemble(x, y, default_library(features, length(y)))$learners
  shrunken <- function(x, y) fit_default_ensemble(x, y)$learners

  # No burst of this catalogue is borrowed, and a plateau in another band is no plateau here.
  shared <- c("grb", "z", intersect(columns_with_role("general"), features))
  other <- join_catalogs(catalogs[[setdiff(names(catalogs), name)]], swift)
  others <- rbind(swift[shared], other[shared])
  key <- burst_key(others$grb)
  others <- others[!duplicated(key) & !key %in% burst_key(own$grb), ]
  pooled <- complete(rbind(feature_matrix(own, features), feature_matrix(others, features)))
  c(
    vapply(learners, function(learner) cross_validate(alone(learner), x, y), 0),
    "all, NNLS weights" = cross_validate(nnls, x, y),
    "all, shrunken weights" = cross_validate(shrunken, x, y),
    "gp, no derived features" = cross_validate(plain_gp, x, y),
    "gp, borrowed bursts" = cross_validate(alone("gp"), pooled, c(y, to_log(others$z)), length(y)),
    "bursts borrowed" = nrow(others)
  )
}, numeric(13))
print(round(results, 4))
