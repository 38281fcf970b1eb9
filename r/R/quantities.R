# One quantity of a catalogue, from whichever columns hold it to grbstat's scale and unit.

# Returns the cleaned columns, the headers used up, the rejected cells and any notes.
read_quantity <- function(table, headers, column) {
  pick <- function(part) {
    found <- which(headers$name %in% column$name & headers$part %in% part)
    exact <- found[headers$header[found] %in% c(column$name, error_name(column$name))]
    if (length(found)) lapply(headers, `[[`, c(exact, found)[1])
  }
  source <- pick("value")
  if (is.null(source)) {
    return(NULL)
  }
  value <- read_values(table[[source$header]], source, column)
  parts <- stats::setNames(list(value), source$header)
  result <- stats::setNames(list(value$value), column$name)
  error <- pick("error")
  bounds <- c(pick("lower")$header, pick("upper")$header)
  if (!is.null(error)) {
    parts[[error$header]] <- read_errors(table[[error$header]], error, column, value)
    result[[error_name(column$name)]] <- parts[[error$header]]$value
  } else if (length(bounds) == 2) {
    parts[bounds] <- lapply(table[bounds], parse_numbers)
    half_width <- abs(parts[[bounds[2]]]$value - parts[[bounds[1]]]$value) / 2
    result[[error_name(column$name)]] <- replace(half_width, is.na(value$value), NA)
  } else if (column$role != "redshift" && !all(is.na(value$error))) {
    result[[error_name(column$name)]] <- read_errors(value$error, source, column, value)$value
  }
  twins <- setdiff(headers$header[headers$name %in% column$name & headers$part %in% "value"],
                   source$header)
  list(
    columns = result,
    reasons = lapply(parts, `[[`, "reason"),
    notes = c(
      value$note,
      sprintf("%s comes from column %s, not from %s.", column$name, source$header, twins)
    )
  )
}

read_values <- function(cells, source, column) {
  if (is.character(cells) && nzchar(column$unit) && !source$log) { # as in "42 s"
    unit <- gsub("[^a-z0-9]", "", sub("^\\S+ |^[\\d.]+", "", tolower(cells), perl = TRUE))
    rows <- grep(sprintf("^(%s)$", column$unit_pattern), unit)
    cells[rows] <- sub(" .*|(?<=[\\d.])s[a-z]*$", "", cells[rows], perl = TRUE)
  }
  parsed <- if (column$role == "redshift") parse_redshifts(cells) else parse_numbers(cells)
  is_valid <- function(x) !is.na(x) & x >= column$min & x <= column$max
  if (is_logarithm(column$name)) {
    logs <- if (source$log) parsed$value else log10(pmax(parsed$value, 0))
    stated <- header_factor(source$header, column)
    # Catalogues leave a customary power of ten unsaid. At most one puts a value in range.
    customary <- if (source$log) 1 else as.numeric(alternatives(column$factors))
    factors <- if (is.na(stated)) customary else stated
    valid <- vapply(factors, function(f) sum(is_valid(logs + log10(f))), 0)
    parsed$factor <- factors[which.max(valid)]
    if (!source$log && is.na(stated)) {
      refuse_hidden_logarithm(parsed$value, source, column)
    }
    if (is.na(stated) && parsed$factor != 1) {
      parsed$note <- sprintf(
        "%s states no unit, and is read in %g %s.", source$header, parsed$factor, column$unit
      )
    }
    parsed$value <- logs + log10(parsed$factor)
  }
  range <- sprintf("outside %s = %g to %g", column$name, column$min, column$max)
  reject(parsed, !is.na(parsed$value) & !is_valid(parsed$value), range)
}

# NH = 21.5 may be a logarithm or 21.5e21. Only ranges that no plain value fills give this away.
refuse_hidden_logarithm <- function(values, source, column) {
  values <- values[!is.na(values)]
  telling <- column$min > 10 || column$max < 0
  if (telling && length(values) && mean(values >= column$min & values <= column$max) > 0.8) {
    stop_input(
      "Column ", source$header, " seems to hold logarithms. If so, name it ", column$name,
      "; if not, state its unit, as in \"NH [1e21 cm-2]\"."
    )
  }
}

# One-sigma errors on the same scale as the cleaned values.
read_errors <- function(cells, source, column, value) {
  parsed <- parse_numbers(cells)
  copied <- abs(parsed$value - value$value) < 1e-3 * abs(value$value)
  if (sum(copied, na.rm = TRUE) > length(copied) / 2) {
    copied <- !is.na(parsed$value)
  }
  parsed <- reject(parsed, copied, "a copy of the value, not its error")
  parsed$value <- replace(parsed$value / source$sigmas, is.na(value$value), NA)
  if (is_logarithm(column$name) && !source$log) {
    stated <- header_factor(source$header, column)
    factor <- if (is.na(stated)) value$factor else stated
    parsed$value <- parsed$value * factor / (10^value$value * log(10))
  }
  reject(parsed, parsed$value < 0 | parsed$value > 3, "an error outside 0 to 3")
}
