# Which bursts and features a model learns from.

least_bursts <- 10
most_training_bursts <- 5000
most_features <- 40

# A burst of unknown duration is taken to be long, as most are.
is_short <- function(catalog) (feature_matrix(catalog, "log10_T90")[, 1] <= log10(2)) %in% TRUE

# Long bursts with a redshift.
training_bursts <- function(catalog) {
  catalog <- clean_catalog(catalog)
  unknown <- is.na(catalog$z)
  short <- !unknown & is_short(catalog)
  bursts <- catalog[!unknown & !short, , drop = FALSE]
  if (nrow(bursts) < least_bursts || nrow(bursts) > most_training_bursts) {
    stop_input(
      "Training takes ", least_bursts, " to ", most_training_bursts, " long bursts with a ",
      "redshift (column z), but the catalogue has ", nrow(bursts), "."
    )
  }
  if (stats::sd(bursts$z) == 0) stop_input("Every burst has the same redshift, ", bursts$z[1], ".")
  rownames(bursts) <- NULL
  structure(bursts, rejected = NULL, notes = unique(c(
    attr(catalog, "notes"),
    if (any(unknown)) sprintf("Bursts left out for want of a redshift: %d.", sum(unknown)),
    if (any(short)) sprintf("Short bursts (T90 of 2 s or less) left out: %d.", sum(short))
  )))
}

# A user's own columns are used only when named: a luminosity or a distance would hand the model
# the redshift that it is meant to predict.
choose_features <- function(catalog, features = NULL, include = NULL) {
  default <- intersect(columns_with_role("general", "plateau"), names(catalog))
  chosen <- as.character(c(features %||% default, include))
  aliases <- match_headers(chosen)
  renamed <- !chosen %in% names(catalog) & aliases$part %in% "value"
  chosen <- unique(replace(chosen, renamed, aliases$name[renamed]))
  if (any(chosen %in% c("z", "grb"))) stop_input("z and grb cannot be features.")
  absent <- setdiff(chosen, names(catalog))
  if (length(absent)) {
    stop_input(
      "The catalogue has no column ", listing(absent), ". It has ", listing(names(catalog), 30), "."
    )
  }
  if (!length(chosen)) {
    stop_input(
      "The catalogue has none of the default features (",
      listing(columns_with_role("general", "plateau")), "). Name the columns to use with include."
    )
  }
  if (length(chosen) > most_features) {
    stop_input("A model takes at most ", most_features, " features, not ", length(chosen), ".")
  }
  chosen
}

unused_columns_note <- function(catalog, features) {
  numeric <- names(catalog)[vapply(catalog, function(x) is.numeric(x) && !all(is.na(x)), TRUE)]
  unused <- setdiff(numeric, c("z", features, error_name(numeric)))
  unused <- unused[!is_prediction_column(unused)]
  if (length(unused)) paste0("Not used, unless named with include: ", listing(unused), ".")
}

# The features' values, with a missing column as missing values.
feature_matrix <- function(catalog, features) {
  columns <- lapply(features, function(name) {
    if (!name %in% names(catalog)) {
      return(rep(NA_real_, nrow(catalog)))
    }
    cells <- catalog[[name]]
    if (is.character(cells)) {
      flag <- match(tolower(cells), c("false", "true")) - 1
      cells <- ifelse(is.na(flag), cells, as.character(flag))
    }
    parsed <- parse_numbers(cells)
    unread <- catalog$grb[!is.na(parsed$reason)]
    if (length(unread)) warn_user(name, " is not a number for ", listing(unread), ".")
    parsed$value
  })
  matrix(unlist(columns), nrow(catalog), length(features), dimnames = list(NULL, features))
}

# Leaves out the features from which nothing can be learnt, and says so.
informative <- function(x) {
  sparse <- colSums(!is.na(x)) < max(6, nrow(x) / 10)
  spread <- apply(x, 2, stats::sd, na.rm = TRUE)
  constant <- !sparse & !(spread > 1e-9 * abs(colMeans(x, na.rm = TRUE)) & is.finite(spread))
  reasons <- c(
    if (any(sparse)) paste("too few values in", listing(colnames(x)[sparse])),
    if (any(constant)) paste("no variation in", listing(colnames(x)[constant]))
  )
  reasons <- paste(reasons, collapse = "; ")
  if (all(sparse | constant)) stop_input("No feature can be used: ", reasons, ".")
  if (any(sparse | constant)) warn_user("Features left out: ", reasons, ".")
  x[, !sparse & !constant, drop = FALSE]
}

to_log <- function(z) log10(1 + z)

to_redshift <- function(y) 10^y - 1

assign_folds <- function(n, folds) sample(rep_len(seq_len(folds), n))
