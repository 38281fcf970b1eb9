# What a cell means. Each parser returns `value`, and a `reason` where a filled cell gave none.

is_blank <- function(cells) {
  if (is.numeric(cells)) {
    return(is.na(cells))
  }
  marks <- c("", "na", "nan", "n/a", "#n/a", "none", "null", "-", "--", "...", "?", "\u2014")
  is.na(cells) | tolower(cells) %in% marks
}

# Also returns the `error` that a cell gives beside its value.
parse_numbers <- function(cells) {
  value <- cells
  error <- rep(NA_real_, length(cells))
  if (!is.numeric(cells)) {
    # Swift adds the spectral model to a photon index: "1.66, PL".
    pattern <- sprintf(
      "^(%1$s)(?:\u00b1(%1$s)|\\+(%1$s)-(%1$s))?\\*?[,.]?\\s*(?:\\(?C?PL\\)?)?$", number_pattern
    )
    spaced <- gsub("\\s*(\u00b1|\\+/?-)\\s*", "\u00b1", chartr("\u2212", "-", cells))
    rows <- grep(pattern, spaced, perl = TRUE)
    part <- function(groups) as.numeric(sub(pattern, groups, spaced[rows], perl = TRUE))
    value <- replace(error, rows, part("\\1"))
    error[rows] <- (part("\\2\\3") + part("\\2\\4")) / 2
  }
  value <- replace(as.numeric(value), !is.finite(value), NA)
  reason <- ifelse(is.na(value) & !is_blank(cells), "not a number", NA)
  list(value = value, error = error, reason = reason)
}

parse_redshifts <- function(cells) {
  parsed <- parse_numbers(cells)
  remarks <- which(!is.na(parsed$reason))
  parsed$value[remarks] <- vapply(as.character(cells[remarks]), firm_redshift, 0)
  parsed$reason[remarks] <- ifelse(is.na(parsed$value[remarks]), "not a firm redshift", NA)
  parsed <- reject(parsed, parsed$error > 0.03 * (1 + parsed$value), "not a firm redshift")
  reject(parsed, grepl("\\d\\*$", cells), "under a footnote, which may call it uncertain")
}

# Free text such as "2.5 (photometric)|2.41 (VLT: absorption)". Limits, ranges, estimates
# and doubts are dropped; the reports that remain must agree, and the most precise is taken.
firm_redshift <- function(text) {
  reports <- trimws(strsplit(gsub(":\\s*\\|", ": ", narrow(text)), "|", fixed = TRUE)[[1]])
  pattern <- "^(?:z\\s*=\\s*)?(\\d+\\.?\\d*)\\s*(?:[({][^()]*\\)+(?:,\\s*[A-Za-z].*)?)?$"
  doubt <- paste0(
    "[<>~?\u2264\u2265]|phot|tentat|possib|probab|likely|estimat|deriv|pseudo|uncertain|",
    "limit|upper|lower|range|\\b(max|min|ul|ll|or|to)\\b|\\(\\s*\\d[\\d.]*\\s*-"
  )
  firm <- grepl(pattern, reports, perl = TRUE) & !grepl(doubt, tolower(reports), perl = TRUE)
  digits <- sub(pattern, "\\1", reports[firm], perl = TRUE)
  z <- as.numeric(digits)
  if (!length(z) || diff(range(z)) > 0.03 * (1 + min(z))) NA_real_ else z[which.max(nchar(digits))]
}

reject <- function(parsed, bad, reason) {
  bad <- which(bad)
  parsed$value[bad] <- NA
  parsed$reason[bad] <- reason
  parsed
}
