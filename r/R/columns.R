# What a header means. Names, aliases, units and valid ranges are all in inst/columns.csv.

#' The columns that grbstat knows
#'
#' @return A data frame with each column's `name`, `role`, `unit`, valid range and aliases.
#'   Features whose role is `general` or `plateau` are used by default.
#' @examples
#' catalog_columns()[c("name", "unit", "description")]
#' @export
catalog_columns <- function() {
  cache$columns <- cache$columns %||% utils::read.csv(package_file("columns.csv"))
  cache$columns
}

columns_with_role <- function(...) {
  columns <- catalog_columns()
  columns$name[columns$role %in% c(...)]
}

known_features <- function() columns_with_role("general", "plateau", "optional")

error_name <- function(feature) sprintf("%s_err", feature)

is_logarithm <- function(name) startsWith(name, "log10_")

alternatives <- function(text) strsplit(text, "|", fixed = TRUE)[[1]]

# Every way to write one quantity: its value, error or bounds, as a logarithm or not.
spellings_of <- function(column) {
  spell <- function(keys, part, log, sigmas = 1) {
    if (length(keys)) data.frame(key = keys, name = column$name, part, log, sigmas)
  }
  with_errors <- function(keys, log) {
    errors <- c(
      outer(keys, c("err", "error", "unc", "sigma"), paste0),
      outer(c("err", "error", "sigma"), keys, paste0)
    )
    rbind(
      spell(keys, "value", log),
      spell(errors, "error", log),
      spell(sprintf("%s90error", keys), "error", log, stats::qnorm(0.95))
    )
  }
  plain <- alternatives(column$aliases)
  if (!column$name %in% known_features()) {
    return(spell(plain, "value", FALSE))
  }
  logs <- if (is_logarithm(column$name)) c(paste0("log", plain), alternatives(column$log_aliases))
  rbind(
    with_errors(plain, FALSE),
    with_errors(logs, TRUE),
    spell(alternatives(column$lower_aliases), "lower", TRUE),
    spell(alternatives(column$upper_aliases), "upper", TRUE)
  )
}

# A header without its case, punctuation, unit and remarks: "log10(T90/s)" gives "logt90".
header_key <- function(header) {
  key <- sub("log_?(10)?\\s*\\(([^()/\\[]*)[^()]*\\)", "log\\2", tolower(header), perl = TRUE)
  key <- gsub("\\[[^]]*\\]|\\([^)]*\\)| #\\d+$", "", key)
  gsub("log10", "log", gsub("[^[:alnum:]]", "", key), fixed = TRUE)
}

# One row for each header, with `name` missing where the header is not known.
match_headers <- function(headers) {
  if (is.null(cache$spellings)) {
    columns <- catalog_columns()
    cache$spellings <- do.call(rbind, lapply(split(columns, seq_len(nrow(columns))), spellings_of))
  }
  rows <- match(header_key(headers), cache$spellings$key)
  list2DF(c(lapply(cache$spellings, `[`, rows), list(header = as.character(headers))))
}

count_known_headers <- function(headers) sum(!is.na(match_headers(headers)$name))

# The factor that a header's unit, such as "[10^-7 erg/cm^2]", puts on its values, or NA if it
# states none. A unit of another kind is refused rather than misread.
header_factor <- function(header, column) {
  header <- tolower(header)
  if (!nzchar(column$unit)) {
    return(NA_real_)
  }
  header <- sub("log_?(10)?\\s*\\([^()/]*/([^()]*)\\)", "[\\2]", header)
  header <- sub("log_?(10)?\\s*\\(([^()]*)\\)", "\\2", header)
  groups <- regmatches(header, gregexpr("\\[[^]]*\\]|\\([^)]*\\)", header))[[1]]
  band <- "(\\b(in|at) )?(?<![\\d.e^+-])([\\d.]+ ?(kev)? ?(-+|\u2013|to) ?)?[\\d.]+ ?kev"
  groups <- gsub(band, "", groups, perl = TRUE)
  groups <- grep("^.\\W*(bat|xrt|uvot|dex)?\\W*.$", groups, invert = TRUE, value = TRUE)
  if (!length(groups)) {
    return(NA_real_)
  }
  unit <- gsub("10(?=[\u207b\u00b9\u00b2])", "10^", groups[length(groups)], perl = TRUE)
  unit <- chartr("\u207b\u00b9\u00b2\u00b3\u2070\u2074-\u2079", "-12304-9", unit)
  power <- "(10\\s*(\\^|\\*\\*)\\{?|1e|10(?=[+-]))([+-]?\\d+)"
  exponent <- regmatches(unit, regexec(power, unit, perl = TRUE))[[1]][4]
  rest <- gsub("[^a-z0-9]", "", sub(power, "", unit, perl = TRUE))
  if (!grepl(paste0("^(", column$unit_pattern, "|)$"), rest)) {
    stop_input(column$name, " must be given in ", column$unit, ", not ", unit, ". Convert it.")
  }
  if (is.na(exponent)) 1 else 10^as.numeric(exponent)
}
