# Writing files, for R users. Python writes its own.

write_atomically <- function(path, overwrite, write) {
  refuse_existing(path, overwrite)
  dir.create(dirname(path), showWarnings = FALSE, recursive = TRUE)
  scratch <- withr::local_tempfile(tmpdir = dirname(path), pattern = ".")
  if (!suppressWarnings(file.create(scratch))) stop_input("Cannot write ", path, ".")
  write(scratch)
  if (!file.rename(scratch, path)) stop_input("Cannot write ", path, ".")
  invisible(path)
}

refuse_existing <- function(path, overwrite) {
  if (dir.exists(path)) stop_input(path, " is a folder; give the name of a file.")
  if (file.exists(path) && !overwrite) {
    stop_input(path, " exists. Choose another name, or replace it with --overwrite.")
  }
}

# Text that a spreadsheet would run as a formula gets an apostrophe.
write_table <- function(table, path, overwrite) {
  if (grepl("[.](ecsv|fits|json|tsv|xlsx?)$", path, ignore.case = TRUE)) {
    stop_input("The table is saved as CSV, so ", path, " should end in .csv.")
  }
  as_text <- function(x) {
    runs <- grepl("^'*[=+@\t\r-]", x) & !is_plain_number(x)
    x[runs] <- paste0("'", x[runs])
    `Encoding<-`(enc2utf8(x), "unknown") # so that it is written as UTF-8 in any locale
  }
  table[] <- lapply(table, function(x) if (is.character(x)) as_text(x) else x)
  names(table) <- as_text(names(table))
  write_atomically(path, overwrite, function(scratch) {
    utils::write.csv(table, scratch, row.names = FALSE, na = "")
  })
}

as_json <- function(content) {
  as.character(jsonlite::toJSON(
    content,
    auto_unbox = TRUE, digits = I(17), na = "null", null = "null", dataframe = "columns"
  ))
}

write_json <- function(content, path, overwrite) {
  write_atomically(path, overwrite, function(scratch) {
    writeLines(as_json(content), scratch, useBytes = TRUE)
  })
}
