format_version <- 2

#' Save and load a redshift model
#'
#' A model is one JSON file of names and numbers, which Python's `grbstat.redshift` reads and
#' writes too. Opening one runs no code.
#'
#' @inheritParams predict_redshift
#' @param path The file.
#' @param overwrite Whether to replace a file that exists.
#' @return `save_model()` returns the path, invisibly, and `load_model()` the model.
#' @examples
#' path <- tempfile(fileext = ".json")
#' save_model(train_redshift(simulate_catalog(30), features = "log10_Fa"), path)
#' load_model(path)
#' @export
save_model <- function(model, path, overwrite = FALSE) {
  write_json(model_content(model), path, overwrite)
}

#' @rdname save_model
#' @export
load_model <- function(path) {
  if (!utils::file_test("-f", path)) stop_input("There is no model file ", path, ".")
  text <- readLines(path, warn = FALSE, encoding = "UTF-8", skipNul = TRUE)
  model_from_json(paste(text, collapse = "\n"), path)
}

model_to_json <- function(model) as_json(model_content(model))

# I() keeps a list of one item a list in JSON.
model_content <- function(model) {
  model <- unclass(model)
  for (name in c("features", "typical_errors")) model[[name]] <- I(model[[name]])
  model$notes <- I(as.character(model$notes))
  model$learners <- lapply(model$learners, function(learner) {
    learner$terms <- lapply(learner$terms, I)
    learner[c("center", "scale")] <- lapply(learner[c("center", "scale")], I)
    learner
  })
  large <- c("grb", "z", "out_of_fold", "imputed", "tables")
  head <- list(kind = "redshift model", format_version = format_version)
  c(head, model[setdiff(names(model), large)], model[intersect(large, names(model))])
}

model_from_json <- function(text, source = "The model") {
  # parse_json(), unlike fromJSON(), never takes its text for a path or an address.
  content <- tryCatch(jsonlite::parse_json(text), error = function(e) NULL)
  if (!is.list(content) || !identical(content[["kind"]], "redshift model")) {
    stop_input(source, " is not a redshift model saved by grbstat, or is damaged.")
  }
  version <- content[["format_version"]]
  if (!is_number(version) || !version %in% seq_len(format_version)) {
    stop_input(
      source, " has format version ", listing(unlist(version)),
      ", and this grbstat reads versions up to ", format_version, ". Upgrade grbstat."
    )
  }
  damaged <- function(e) stop_input(source, " is damaged: ", conditionMessage(e), ".")
  tryCatch(restore_model(content), error = damaged, warning = damaged)
}

# Builds the model field by field, so that nothing but names and finite numbers gets in.
restore_model <- function(content) {
  features <- strings(content, "features")
  p <- length(features)
  z <- numbers(content, "z")
  table <- function(rows) {
    matrix(numbers(list(tables = rows), "tables", length(z) * p), ncol = p, byrow = TRUE,
           dimnames = list(NULL, features))
  }
  model <- list(
    protocol = strings(content, "protocol"),
    seed = check_count(numbers(content, "seed", 1), "seed", 0, .Machine$integer.max),
    features = features,
    typical_errors = numbers(content, "typical_errors", p),
    learners = lapply(content[["learners"]], restore_learner, features),
    correction = numbers(content, "correction", 2),
    calibration = restore_calibration(content[["calibration"]], length(z)),
    versions = lapply(content[["versions"]], as.character),
    notes = as.character(unlist(content[["notes"]])),
    grb = strings(content, "grb"),
    z = z,
    imputed = table(content[["imputed"]]) != 0,
    tables = lapply(content[["tables"]], table)
  )
  # Format version 1 has neither of these.
  if (length(content[["out_of_fold"]])) {
    model$out_of_fold <- numbers(content, "out_of_fold", length(z))
  }
  if (length(content[["groups"]])) {
    model$groups <- lapply(content[["groups"]], function(group) {
      c(restore_calibration(group), offset = numbers(group, "offset", 1))
    })
  }
  stopifnot(
    "it has no training tables" = length(model$tables) > 0 && all(z > 0),
    "its weights do not add up to 1" = abs(sum(learner_table(model$learners)$weight) - 1) < 1e-6
  )
  structure(model, class = "grbstat_model")
}

restore_calibration <- function(content, n = NULL) {
  fields <- c(scatter = "scatter", slope = "slope", center = "center", z_max = "z_max")
  calibration <- lapply(fields, numbers, content = content, count = 1)
  calibration$scores <- numbers(content, "scores", n)
  stopifnot(
    "its calibration is not valid" = calibration$scatter > 0 && length(calibration$scores) > 2 &&
      !is.unsorted(calibration$scores)
  )
  calibration
}

restore_learner <- function(content, features) {
  terms <- lapply(content[["terms"]], function(term) strings(list(terms = term), "terms"))
  k <- length(terms)
  learner <- list(
    name = strings(content, "name"), weight = numbers(content, "weight", 1),
    rmse_log = numbers(content, "rmse_log", 1), terms = terms,
    center = numbers(content, "center", k), scale = numbers(content, "scale", k),
    coefficients = numbers(content, "coefficients", k + 1)
  )
  stopifnot(
    "a term is not one of its features" = all(unlist(terms) %in% with_derived(features)),
    "a scale or weight is negative" = all(learner$scale > 0) && learner$weight >= 0
  )
  if (length(content[["splines"]])) {
    learner$splines <- lapply(content[["splines"]], function(spline) {
      knots <- numbers(spline, "knots")
      term <- check_count(numbers(spline, "term", 1), "term", 1, k)
      list(term = term, knots = knots, values = numbers(spline, "values", length(knots)))
    })
  }
  kernel <- content[["kernel"]]
  if (!is.null(kernel)) {
    weights <- numbers(kernel, "weights")
    points <- matrix(numbers(kernel, "points", length(weights) * k), ncol = k, byrow = TRUE)
    learner$kernel <- list(
      points = points, length = numbers(kernel, "length", 1), weights = weights
    )
  }
  learner
}

numbers <- function(content, name, count = NULL) {
  x <- unlist(content[[name]])
  valid <- (is.numeric(x) || is.logical(x)) && all(is.finite(x))
  if (!valid || length(x) != (count %||% length(x))) stop(name, " does not hold the right numbers")
  as.numeric(x)
}

strings <- function(content, name) {
  x <- unlist(content[[name]])
  if (!is.character(x)) stop(name, " does not hold text")
  x
}
