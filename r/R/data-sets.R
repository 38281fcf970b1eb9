#' Public catalogues, by name
#'
#' [read_catalog()] takes these names in place of a path. Each file is downloaded once from its
#' pinned commit on GitHub, or taken from the folder that the variable `GRBSTAT_DATA` names.
#'
#' @return A data frame with each data set's `name`, `contents` and `credit`.
#' @examples
#' data_sets()
#' @export
data_sets <- function() data_set_sources()[c("name", "contents", "credit")]

data_set_sources <- function() {
  utils::read.csv(package_file("data-sets.csv"), colClasses = "character")
}

is_data_set <- function(name) is.character(name) && isTRUE(name %in% data_sets()$name)

# The path of a checked copy.
fetch_data_set <- function(name, server = "https://raw.githubusercontent.com") {
  source <- data_set_sources()
  source <- source[source$name == name, ]
  address <- paste(
    server, source$repository, source$commit, utils::URLencode(source$path), sep = "/"
  )
  folder <- Sys.getenv("GRBSTAT_DATA")
  if (nzchar(folder)) {
    path <- file.path(folder, source$file)
    if (!is_intact(path, source)) {
      stop_input(
        path, " is missing, or is not the published file. Put a copy of ", address,
        " there, or unset GRBSTAT_DATA to let grbstat download it."
      )
    }
    return(path)
  }
  path <- file.path(tools::R_user_dir("grbstat", "cache"), source$commit, source$file)
  if (!is_intact(path, source)) {
    write_atomically(path, TRUE, function(scratch) {
      tryCatch(
        utils::download.file(address, scratch, mode = "wb", quiet = TRUE),
        warning = identity, error = identity
      )
      if (!is_intact(scratch, source)) {
        stop_input(
          "Cannot download ", address, ". Save it as ", source$file,
          " in a folder, and name that folder in GRBSTAT_DATA."
        )
      }
    })
  }
  path
}

is_intact <- function(path, source) {
  if (!utils::file_test("-f", path)) {
    return(FALSE)
  }
  if (nzchar(source$sha256)) {
    return(digest::digest(file = path, algo = "sha256") == source$sha256)
  }
  sum(grepl("\\S", readLines(path, warn = FALSE), useBytes = TRUE)) == as.integer(source$lines)
}

#' Correct the redshifts that a public table has wrong
#'
#' The optical catalogue of Dainotti et al. (2024) contradicts the other public tables for 061021A,
#' 101225A and 120119A. Swift's table has stale values for 060814, 070521 and 071003. The data sets
#' `"optical"` and `"swift"` come corrected; these functions correct a copy read by its path.
#'
#' @param catalog A catalogue from [read_catalog()].
#' @return The catalogue, with a note for each change.
#' @examples
#' correct_optical(clean_catalog(data.frame(grb = "061021A", z = 3, T90 = 46)))
#' @export
correct_optical <- function(catalog) {
  with_redshifts(catalog, c("061021A" = 0.3463, "101225A" = 0.847, "120119A" = 1.728))
}

#' @rdname correct_optical
#' @export
correct_swift <- function(catalog) {
  with_redshifts(catalog, c("060814A" = 1.9229, "070521A" = 2.0865, "071003A" = 1.604))
}

correct_data_set <- function(catalog, name) {
  switch(name, optical = correct_optical(catalog), swift = correct_swift(catalog), catalog)
}

with_redshifts <- function(catalog, redshifts) {
  z <- redshifts[burst_key(catalog$grb)]
  rows <- which(z != catalog$z)
  notes <- sprintf("%s has z = %g in place of %g.", catalog$grb[rows], z[rows], catalog$z[rows])
  catalog$z[rows] <- z[rows]
  structure(catalog, notes = c(attr(catalog, "notes"), notes))
}
