#' Match bursts between catalogues
#'
#' `burst_key()` gives the form in which names are compared. `join_catalogs()` fills what a
#' catalogue lacks from another's rows for the same bursts. It never takes a redshift, a prediction,
#' or a plateau feature, which belongs to one waveband.
#'
#' @param names Burst names.
#' @param catalog,other Catalogues, as [clean_catalog()] takes them.
#' @param own_columns Whether to take the columns that grbstat does not know as well.
#' @return The keys, or `catalog` with more of its features known.
#' @examples
#' burst_key(c("GRB 050315", "050315A"))
#' @export
join_catalogs <- function(catalog, other, own_columns = TRUE) {
  rejected <- attr(catalog, "rejected")
  catalog <- clean_catalog(catalog)
  rejected <- rbind(rejected, attr(catalog, "rejected"))
  other <- suppressWarnings(clean_catalog(other)) # most of its rejected cells concern other bursts
  rows <- match(burst_key(catalog$grb), burst_key(other$grb))
  if (all(is.na(rows))) warn_user("The two catalogues have no burst name in common.")
  own <- names(other)[is.na(match_headers(names(other))$name) & !is_prediction_column(names(other))]
  wanted <- c(columns_with_role("general", "optional"), if (own_columns) own)
  for (feature in intersect(setdiff(wanted, error_name(wanted)), names(other))) {
    gaps <- if (feature %in% names(catalog)) is.na(catalog[[feature]]) else !logical(length(rows))
    for (name in intersect(c(feature, error_name(feature)), names(other))) {
      catalog[[name]] <- ifelse(gaps, other[[name]][rows], catalog[[name]] %||% NA_real_)
    }
  }
  note <- sprintf("%d of %d bursts are in the joined table.", sum(!is.na(rows)), length(rows))
  structure(catalog, notes = c(attr(catalog, "notes"), note), rejected = rejected)
}

#' @rdname join_catalogs
#' @export
burst_key <- function(names) {
  sub("^(\\d{6})$", "\\1A", sub("^GRB[ _]*", "", toupper(names)))
}

# One catalogue from the tables of files put end to end, each under its own headers and units.
clean_parts <- function(parts, decimal = NULL) {
  parts <- lapply(parts, clean_catalog, decimal = decimal)
  if (length(parts) == 1) {
    return(parts[[1]])
  }
  columns <- unique(unlist(lapply(parts, names)))
  stacked <- do.call(rbind, lapply(parts, function(part) {
    replace(part, setdiff(columns, names(part)), NA_real_)[columns]
  }))
  is_numbered <- function(part) all(part$grb == seq_len(nrow(part)))
  if (all(vapply(parts, is_numbered, TRUE))) stacked$grb <- NULL
  attr(stacked, "notes") <- unlist(lapply(parts, attr, "notes"))
  rejected <- do.call(rbind, lapply(parts, attr, "rejected"))
  structure(clean_catalog(stacked), rejected = rejected)
}
