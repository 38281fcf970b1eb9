most_bursts <- 100000

#' Read a catalogue of bursts
#'
#' `read_catalog()` reads a delimited text file, and `clean_catalog()` a data frame of numbers or
#' text. Known columns (see [catalog_columns()]) get one set of names and units, and the others are
#' kept. Cells that are unphysical or unreadable become missing, with a warning. A limit, a range
#' or a photometric estimate is never read as a redshift.
#'
#' @param path A file separated by commas, semicolons, tabs, bars or spaces, or the name of one of
#'   the [data_sets()].
#' @param join Paths or names of other catalogues, from which [join_catalogs()] fills the gaps.
#' @param decimal `"."` or `","`, for a table in which `1,234` could mean either of two numbers.
#' @param table A data frame with one row for each burst.
#' @return A data frame that starts with `grb` and `z`. Its attribute `rejected` lists the cells
#'   made missing, and `notes` says what else was assumed or left out.
#' @examples
#' clean_catalog(data.frame(GRB = c("050315", "060218"), Redshift = c(1.5, 0.5), T90 = 40))
#' @export
read_catalog <- function(path, join = NULL, decimal = NULL) {
  if (!is.character(path) || length(path) != 1) stop_input("path must be one path or name.")
  catalog <- clean_parts(read_parts(if (is_data_set(path)) fetch_data_set(path) else path), decimal)
  catalog <- correct_data_set(catalog, path)
  for (other in join) {
    catalog <- join_catalogs(catalog, suppressWarnings(read_catalog(other)), !is_data_set(other))
  }
  catalog
}

#' @rdname read_catalog
#' @export
clean_catalog <- function(table, decimal = NULL) {
  earlier <- attr(table, "notes")
  if (!is.null(decimal)) check_choice(decimal, "decimal", c(".", ","))
  table <- with_decimal_points(tidy_cells(table), decimal)
  headers <- match_headers(names(table))
  name_column <- find_name_column(table, headers)
  columns <- catalog_columns()
  quantities <- lapply(which(!is.na(columns$min) & columns$name %in% headers$name), function(i) {
    read_quantity(table, headers, lapply(columns, `[[`, i))
  })
  gather <- function(part) do.call(c, lapply(quantities, `[[`, part))
  known <- as.list(gather("columns"))
  magnitudes <- unname(table[headers$name %in% "uvot_magnitudes"])
  if (length(magnitudes) && is.null(known[["uvot_band"]])) {
    known$uvot_band <- parse_uvot_band(do.call(paste, c(magnitudes, sep = "|")))
  }
  known <- c(list(z = known[["z"]] %||% rep(NA_real_, nrow(table))), known[names(known) != "z"])
  others <- setdiff(names(table), c(name_column, names(gather("reasons")), "grb", names(known)))
  grb <- burst_names(if (length(name_column)) table[[name_column]], rownames(table))
  catalog <- list2DF(c(list(grb = grb), known, lapply(table[others], read_other_column)))

  rejected <- list_rejected(table, grb, gather("reasons"))
  catalog <- drop_stray_rows(catalog, names(known))
  rejected <- list2DF(lapply(rejected, `[`, rejected$grb %in% catalog$grb))
  notes <- c(earlier, gather("notes"), attr(catalog, "notes"))
  attr(catalog, "notes") <- unique(as.character(notes))
  attr(catalog, "rejected") <- rejected
  if (nrow(rejected)) {
    counts <- table(factor(rejected$column, unique(rejected$column)))
    warn_user(
      "Cells that are unphysical or unreadable count as missing: ",
      listing(paste(counts, "in", gsub("\\s*[[(].*[])]$", "", names(counts)))), "."
    )
  }
  catalog
}

# Plain numeric or trimmed text columns under distinct headers, without empty rows.
tidy_cells <- function(table) {
  if (!is.data.frame(table)) {
    stop_input("A catalogue must be a data frame, not ", class(table)[1], ".")
  }
  if (nrow(table) > most_bursts) {
    stop_input("The catalogue has ", nrow(table), " rows; the limit is 100,000. Split it.")
  }
  trim <- function(x) trimws(as.character(x), whitespace = "[\\h\\v]")
  cells <- lapply(table, function(x) if (is.numeric(x)) as.numeric(x) else plain_numbers(trim(x)))
  headers <- narrow(trim(names(table)))
  unnamed <- is.na(headers) | grepl("^(Unnamed: \\d+)?$", headers)
  headers[unnamed] <- paste("column", which(unnamed))
  filled <- lapply(cells, function(x) !is.na(x) & nzchar(x))
  keep <- !unnamed | vapply(filled, any, TRUE)
  if (anyDuplicated(headers)) {
    stop_input("Two columns are both named ", headers[duplicated(headers)][1], ". Rename one.")
  }
  tidy <- list2DF(stats::setNames(cells, headers)[keep], nrow(table))
  rownames(tidy) <- rownames(table)
  tidy <- tidy[Reduce(`|`, filled, logical(nrow(tidy))), , drop = FALSE]
  if (!nrow(tidy)) stop_input("The catalogue has no bursts.")
  tidy
}

find_name_column <- function(table, headers) {
  by_alias <- which(headers$name %in% "grb")
  by_alias <- by_alias[order(match(headers$key[by_alias], cache$spellings$key))]
  dated <- mean(grepl("^(GRB[ _]?)?\\d{6}[A-Z]?$", table[[1]], ignore.case = TRUE)) > 0.5
  first <- if (names(table)[1] == "column 1" || (dated && is.na(headers$name[1]))) 1
  utils::head(names(table)[c(by_alias, first)], 1)
}

burst_names <- function(cells, rows) {
  cells <- cells %||% rows
  text <- if (is.numeric(cells)) sprintf("%.15g", cells) else cells
  # A spreadsheet or a CSV reader has made the date 050315 a number.
  if (!any(grepl("^\\d{1,4}$", text))) text <- sub("^(\\d(0[1-9]|1[0-2])[0-3]\\d)$", "0\\1", text)
  ifelse(is.na(cells) | !nzchar(text), paste("row", rows), text)
}

# A user's own column is numeric if all of it is, unless leading zeros mark it as a label.
read_other_column <- function(cells) {
  if (is.numeric(cells)) {
    return(cells)
  }
  numeric <- is_blank(cells) | (is_plain_number(cells) & !grepl("^0\\d|^\\d{16}", cells))
  if (all(numeric)) parse_numbers(cells)$value else replace(cells, !nzchar(cells), NA)
}

list_rejected <- function(table, grb, reasons) {
  listed <- lapply(names(reasons), function(header) {
    rows <- which(!is.na(reasons[[header]]))
    cell <- as.character(table[[header]][rows])
    list(grb[rows], rep(header, length(rows)), cell, reasons[[header]][rows])
  })
  parts <- c(grb = 1, column = 2, cell = 3, reason = 4)
  list2DF(lapply(parts, function(i) as.character(unlist(lapply(listed, `[[`, i)))))
}

# A burst listed twice would sit on both sides of a fold, so repeats are merged or refused.
drop_stray_rows <- function(catalog, known) {
  key <- burst_key(catalog$grb)
  remark <- rowSums(!is.na(catalog[-1])) < ncol(catalog) / 4 &
    rowSums(!is.na(catalog[known])) == 0 & !grepl("\\d", catalog$grb)
  remark <- remark | grepl("^(TOTAL|SUM|MEAN|AVERAGE|MEDIAN)S?:?$", key)
  repeated <- duplicated(key) & !remark
  if (any(repeated)) {
    conflicts <- repeated & !duplicated(data.frame(key, catalog[-1]))
    if (any(conflicts)) {
      stop_input(
        "Listed twice with different values: ", listing(unique(catalog$grb[conflicts])),
        ". Keep one row for each burst."
      )
    }
  }
  kept <- catalog[!remark & !repeated, , drop = FALSE]
  if (!nrow(kept)) stop_input("The catalogue has no bursts.")
  rownames(kept) <- NULL
  structure(kept, notes = c(
    if (any(remark)) paste0("Rows skipped as not bursts: ", listing(catalog$grb[remark]), "."),
    if (any(repeated)) paste0("Repeated rows count once: ", listing(catalog$grb[repeated]), ".")
  ))
}
