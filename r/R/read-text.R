# Text files as tables of cells, for R users. Python loads cells itself.

separators <- c(",", "\t", ";", "|", " ") # the first wins a tie
comment_mark <- "^\\s*\"?(#(?!N/A|[A-Z/0]+[!?])|[%!]|//)+ *"
rule_pattern <- "^([-=_+|:;,\"\\s]*|\\s*```\\w*\\s*)$"

# A list of tables: one for each header, if files were put end to end.
read_parts <- function(path) {
  lines <- read_text_lines(path)
  if (any(grepl("^\\s*\\\\(startdata|begin\\{tabular)", lines))) {
    stop_input(path, " is a LaTeX table. Convert it with: grbstat redshift read FILE --out CSV.")
  }
  lines[grepl(rule_pattern, lines, perl = TRUE)] <- ""
  starts <- find_headers(lines, path)
  ends <- c(starts$line[-1] - 1, length(lines))
  parts <- Map(function(start, end, separator) {
    read_part(lines[start:end], separator, start, path)
  }, starts$line, ends, starts$separator)
  # The same header again, as atop each printed page, keeps the units that it had.
  for (i in seq_along(parts)[-1]) {
    if (lines[starts$line[i]] == lines[starts$line[i - 1]] && !attr(parts[[i]], "has_units")) {
      names(parts[[i]]) <- names(parts[[i - 1]])[seq_along(parts[[i]])]
    }
  }
  parts
}

read_text_lines <- function(path) {
  if (!utils::file_test("-f", path)) stop_input("There is no file ", path, ".")
  cannot <- function(e) stop_input("Cannot read ", path, ": ", conditionMessage(e), ".")
  bytes <- tryCatch(readr::read_file_raw(normalizePath(path)), error = cannot)
  found <- stringi::stri_enc_detect(bytes)[[1]]
  sure <- intersect(found$Encoding[found$Confidence > 0.75], c("UTF-8", "UTF-16LE", "UTF-16BE"))
  encoding <- c(sure, "windows-1252")[1]
  text <- tryCatch(stringi::stri_encode(bytes, encoding, "UTF-8"), error = function(e) {
    stop_input(path, " is not text (UTF-8, UTF-16 or Windows-1252). Save a spreadsheet as CSV.")
  })
  stringi::stri_split_regex(gsub("\ufeff", "", text, fixed = TRUE), "\r\n|\r|\n")[[1]]
}

# A matrix with a row for each line, missing where a line has ended. A cell in quotes may hold the
# separator, or go on over several lines.
split_lines <- function(lines, separator) {
  if (separator == " ") {
    lines <- gsub("\\s+", " ", trimws(sub("\\s#.*", "", lines)))
    lines <- gsub(" (?=[[(])| ?(\u00b1|\\+/-|\u00d7) ?|([<>]) ", "\\1\\2", lines, perl = TRUE)
  }
  if (separator == "|") lines <- sub("^\\s*\\|", "", lines)
  width <- max(stringi::stri_count_fixed(lines, separator)) + 1
  widest <- strrep(paste0("x", separator), width) # the first line sets the number of columns
  # The first edition takes a quote as special only where a cell starts, as inch marks need.
  cells <- suppressWarnings(readr::with_edition(1, readr::read_delim(
    charToRaw(paste0(c(widest, lines), "\n", collapse = "")), separator,
    col_names = FALSE, col_types = strrep("c", width + 1), na = character(), trim_ws = FALSE,
    skip_empty_rows = FALSE, progress = FALSE
  )))
  cells <- unname(as.matrix(cells))[-1, , drop = FALSE]
  cells[] <- sub("^'(?='*[=+@\t\r-])", "", trimws(cells), perl = TRUE)
  cells
}

is_filled <- function(cells) !is.na(cells) & cells != ""

# How many cells each row has, up to the last that is `present`.
row_widths <- function(present) max.col(cbind(TRUE, present), ties.method = "last") - 1

# The line and separator of each header. Among the lines above a row of data, it is the line, and
# the separator the one, that give the most known column names.
find_headers <- function(lines, path) {
  number <- "[-+<>$\"]{0,3}\\.?\\d[\\d.,eE+:-]*"
  value <- sprintf("^\\s*%1$s|[\t,;|] *%1$s\\S* *([\t,;|]|$)|\\s%1$s(\\s+%1$s\\s|\\s*$)", number)
  is_comment <- grepl(comment_mark, lines, perl = TRUE)
  bare <- gsub("\\[[^]]*\\]|\\([^)]*\\)", "", lines)
  is_data <- !is_comment & grepl(value, bare, perl = TRUE)
  line <- which(!is_data & nzchar(lines))
  text <- gsub("\"", "", sub(comment_mark, "", lines[line], perl = TRUE))
  is_prose <- grepl("\\b(the|and|from|of|is|are|by|for|with|to)\\b|: ", text, ignore.case = TRUE)
  found <- do.call(rbind, lapply(separators[length(line) > 0], function(separator) {
    cells <- split_lines(text, separator)
    known <- is_filled(cells)
    known[known] <- !is.na(match_headers(cells[known])$name)
    known <- rowSums(known)
    share <- known / pmax(rowSums(is_filled(cells)), 1)
    # Words of a title, or of a header that has a real separator, are not column names.
    score <- if (separator == " ") known * (share >= 1 / 3) / 10 else known
    score <- score * ifelse(is_comment[line], 0.99, 1) / ifelse(rowSums(!is.na(cells)) > 1, 1, 20)
    is_sure <- known >= 2 & !(is_prose & (is_comment[line] | separator == " "))
    data.frame(line, separator, score, is_sure)[score > 0, ]
  }))
  if (!NROW(found)) {
    stop_input(
      path, " has no header with a column that grbstat knows, such as grb, z or T90. ",
      "It must be a text table; save a spreadsheet as CSV."
    )
  }
  found$block <- cumsum(is_data)[found$line]
  # Titles may hold numbers, and so stand in blocks of their own.
  best <- found[order(ifelse(found$is_sure, -Inf, -found$score), found$block), ][1, ]
  found <- found[found$block == best$block | (found$block > best$block & found$is_sure), ]
  found <- found[found$block == best$block | found$block < sum(is_data), ]
  found <- found[order(found$block, -found$score, -found$line), ]
  found[!duplicated(found$block), ]
}

read_part <- function(lines, separator, first_line, path) {
  lines[1] <- sub(comment_mark, "", lines[1], perl = TRUE)
  lines[grepl(comment_mark, lines, perl = TRUE)] <- ""
  cells <- split_lines(lines, separator)
  line <- first_line + seq_len(nrow(cells)) - 1
  size <- row_widths(!is.na(cells))
  filled <- row_widths(is_filled(cells))
  header <- cells[1, seq_len(size[1])]
  row_inside <- sprintf("\n(?:[^\n%1$s]*[%1$s]){%2$d}", separator, max(size[1] - 1, 1))
  swallowed <- which(count_in_rows(cells, row_inside) > 0)
  if (length(swallowed)) {
    stop_input("Line ", line[swallowed[1]], " of ", path, " has a quote that is never closed.")
  }
  is_note <- filled == 1 & grepl("^\\D.* ", cells[, 1])
  if (separator == " ") is_note <- count_in_rows(cells, "^\\W*\\d") < filled / 4
  body <- which(filled > 0)[-1]
  has_units <- length(body) > 0 && is_unit_row(cells[body[1], ])
  if (has_units) {
    units <- gsub("^[[(]|[])]$", "", cells[body[1], seq_along(header)])
    header <- ifelse(is_blank(units), header, sprintf("%s [%s]", header, units))
    body <- body[-1]
  }
  body <- body[rev(cumsum(rev(!is_note[body]))) > 0]
  # write.table() gives row names no header.
  has_names <- "grb" %in% match_headers(header)$name
  if (!has_names && length(body) && all(size[body] == size[1] + 1) && any(filled[body] > size[1])) {
    header <- c("", header)
  }
  cells <- cells[, seq_along(header), drop = FALSE]
  if (separator == "\t") cells[body, ] <- mend_rows(cells[body, , drop = FALSE], size[body])
  least <- least_cells(cells[body, , drop = FALSE], separator)
  ragged <- body[filled[body] > length(header) | size[body] < least]
  if (length(ragged)) {
    stop_input(
      "Line ", line[ragged[1]], " of ", path, " has ", size[ragged[1]],
      " cells, but the header has ", length(header), "."
    )
  }
  cells[is.na(cells)] <- ""
  columns <- lapply(seq_along(header), function(j) cells[body, j])
  structure(list2DF(stats::setNames(columns, header)), has_units = has_units)
}

count_in_rows <- function(cells, pattern) {
  rowSums(matrix(grepl(pattern, cells, perl = TRUE), nrow(cells)))
}

# Editors trim tabs from a line's end. With another separator, a row that stops before a column that
# is always a number has more likely lost a cell, and the rest have shifted.
least_cells <- function(cells, separator) {
  if (separator %in% c("\t", " ")) {
    return(if (separator == " ") ncol(cells) else 1)
  }
  full <- cells[!is.na(cells[, ncol(cells)]), , drop = FALSE]
  numeric <- matrix(is_plain_number(chartr(",", ".", full)), nrow(full), ncol(full))
  max(which(nrow(full) > 0 & colSums(!numeric) == 0), min(2, ncol(cells)))
}

# Joins rows that an unquoted line break cut inside a cell of text, as in Swift's table.
mend_rows <- function(cells, size) {
  before <- utils::head(seq_along(size), -1)
  cut <- before[size[before] + size[before + 1] - 1 == ncol(cells) & size[before] < ncol(cells)]
  # Two trimmed rows can add up too, but then both start with a name of one kind.
  cut <- cut[
    grepl("^[[:alpha:]]", cells[cut + 1, 1]) & !is_plain_number(cells[cbind(cut, size[cut])]) &
      substr(cells[cut, 1], 1, 2) != substr(cells[cut + 1, 1], 1, 2)
  ]
  for (i in cut) {
    rest <- cells[i + 1, seq_len(size[i + 1])]
    cells[i, size[i]:ncol(cells)] <- c(paste(cells[i, size[i]], rest[1]), rest[-1])
    cells[i + 1, ] <- ""
  }
  cells
}

is_unit_row <- function(cells) {
  unit <- "^([[(].*[])]|s|sec|.*\\b(erg|cm)([^a-z].*)?)$"
  !any(is_plain_number(chartr(",", ".", cells))) && any(grepl(unit, tolower(cells)))
}
