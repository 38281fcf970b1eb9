# The Rscript programs in inst/scripts.

# Runs one, and returns its exit status.
run_program <- function(name, words = commandArgs(trailingOnly = TRUE)) {
  outcome <- guarded_call(function() {
    program <- programs()[[name]]
    parser <- optparse::OptionParser(
      usage = paste0("Rscript ", name, ".R ", program$usage),
      description = program$description,
      epilogue = paste0("Example:\n  Rscript ", name, ".R ", program$example),
      option_list = lapply(program$options, program_option)
    )
    given <- optparse::parse_args(parser, words, positional_arguments = TRUE)
    options <- given$options
    options$join <- repeated_option(words, "--join")
    if (length(given$args) != program$n_files || is.null(options[["out"]])) {
      stop_input("Expected ", program$usage, ". See --help.")
    }
    for (list in intersect(c("features", "include"), names(options))) {
      options[[list]] <- trimws(strsplit(options[[list]], ",", fixed = TRUE)[[1]])
    }
    program$run(given$args, options)
  })
  for (text in outcome$warnings) message("Warning: ", text)
  if (!is.null(outcome$error)) {
    message("Error: ", gsub("\\s+", " ", outcome$error))
    return(1)
  }
  writeLines(outcome$value)
  0
}

# optparse keeps only the last value of an option that is given twice.
repeated_option <- function(words, name) {
  attached <- startsWith(words, paste0(name, "="))
  values <- ifelse(attached, substring(words, nchar(name) + 2), c(words[-1], NA))
  values[attached | words == name]
}

programs <- function() {
  files <- c("out", "overwrite", "join", "decimal")
  settings <- c(files, "correct-optical", "protocol", "features", "include", "imputations", "seed")
  list(
    train = list(
      usage = "CATALOG --out MODEL", n_files = 1, options = settings, run = run_train,
      description = "Train a model on the long bursts that have a redshift.",
      example = "bursts.csv --out model.json"
    ),
    predict = list(
      usage = "MODEL CATALOG --out CSV", n_files = 2, options = files, run = run_predict,
      description = "Predict redshifts, with intervals and draws.",
      example = "model.json new.csv --out redshifts.csv"
    ),
    validate = list(
      usage = "CATALOG --out DIR", n_files = 1, run = run_validate,
      options = c(settings, "folds", "repeats", "workers"),
      description = "Measure the accuracy to expect, by cross-validation.",
      example = "bursts.csv --out validation --workers 2"
    )
  )
}

program_option <- function(name) {
  option <- list(
    out = c("character", "Where to write the result."),
    overwrite = c("logical", "Replace what --out already holds."),
    join = c("character", "Fill the gaps from this catalogue, such as swift. May be repeated."),
    decimal = c("character", "The decimal mark, if it is in doubt."),
    "correct-optical" = c("logical", "Correct three redshifts in the optical catalogue."),
    protocol = c("character", "nested (the default), or paper for Dainotti et al. (2024)."),
    features = c("character", "Use only these columns: A,B,C."),
    include = c("character", "Use these as well: log10_NH, or columns of your own."),
    imputations = c("double", "How often gaps are filled (10, or 20 with --protocol paper)."),
    seed = c("double", "Seed of the randomness (1)."),
    folds = c("double", "Number of folds (10)."),
    repeats = c("double", "With --protocol paper, how often to cross-validate (100)."),
    workers = c("double", "Number of processes (1).")
  )[[name]]
  flag <- option[1] == "logical"
  optparse::make_option(
    paste0("--", name),
    action = if (flag) "store_true" else "store", type = option[1],
    default = if (flag) FALSE, help = option[2]
  )
}

program_catalog <- function(path, options) {
  catalog <- read_catalog(path, options$join, options$decimal)
  if (isTRUE(options[["correct-optical"]])) correct_optical(catalog) else catalog
}

call_with_options <- function(fun, path, options) {
  arguments <- options[intersect(names(options), names(formals(fun)))]
  do.call(fun, c(list(program_catalog(path, options)), arguments))
}

run_train <- function(paths, options) {
  refuse_existing(options$out, options$overwrite)
  model <- call_with_options(train_redshift, paths, options)
  save_model(model, options$out, options$overwrite)
  c(describe_model(model), paste("Saved in", options$out))
}

run_predict <- function(paths, options) {
  refuse_existing(options$out, options$overwrite)
  table <- predict_redshift(load_model(paths[1]), program_catalog(paths[2], options))
  write_table(table, options$out, options$overwrite)
  counts <- paste(describe_predictions(table), collapse = " ")
  c(attr(table, "notes"), paste(counts, "Saved in", options$out))
}

describe_predictions <- function(table) {
  estimated <- !is.na(table$z_pred)
  count <- function(flags) sum(as.logical(flags) & estimated)
  c(
    sprintf("Bursts: %d.", nrow(table)),
    sprintf("Outside the training range: %d.", count(table$outside_training)),
    sprintf("Features no better than the mean: %d.", count(table$no_better_than_mean)),
    sprintf("Short bursts, left blank: %d.", sum(!estimated))[any(!estimated)]
  )
}

run_validate <- function(paths, options) {
  if (utils::file_test("-f", options$out)) stop_input(options$out, " is a file, not a folder.")
  inside <- function(name) file.path(options$out, name)
  files <- c("summary.json", "predictions.csv", "figures.pdf")
  head <- list(kind = "redshift validation", format_version = format_version)
  held <- tryCatch(jsonlite::read_json(inside("summary.json"))$kind, condition = function(e) NULL)
  if (!is.null(held) && !identical(held, head$kind)) {
    stop_input(options$out, " holds a saved ", held, ". Choose another folder.")
  }
  lapply(inside(files), refuse_existing, options$overwrite)
  validation <- call_with_options(validate_redshift, paths, options)
  unlink(inside("summary.json"))
  write_table(validation$predictions, inside("predictions.csv"), TRUE)
  write_atomically(inside("figures.pdf"), TRUE, function(scratch) {
    withr::with_pdf(scratch, plot.grbstat_validation(validation), width = 9, height = 5.5)
  })
  content <- as_plain(validation)
  content[c("predictions", "missing", "cones")] <- NULL
  write_json(c(head, list(versions = package_versions()), content), inside("summary.json"), TRUE)
  c(describe_validation(validation), paste("Saved in", options$out))
}
