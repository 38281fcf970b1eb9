# Numbers as people write them: typeset, with decimal commas, or with grouped thousands.

number_pattern <- "[+-]?(?:\\d+\\.?\\d*|\\.\\d+)(?:[eE][+-]?\\d+)?"

is_plain_number <- function(cells) grepl(paste0("^", number_pattern, "$"), cells, perl = TRUE)

substitute_all <- function(text, rules) {
  for (i in seq_along(rules)) text <- gsub(rules[[i]][1], rules[[i]][2], text, perl = TRUE)
  text
}

# Full-width characters, as East Asian keyboards type them, and no-break spaces, as ASCII's.
narrow <- function(text) {
  text <- chartr(intToUtf8(0xff01:0xff0c), "!\"#$%&'()*+,", enc2utf8(text))
  chartr("\uff0e-\uff5e", ".-~", gsub("\uff0d", "-", gsub("\u00a0", " ", text)))
}

# Typeset numbers as "-1.2e-3", "<5", "1.2\u00b10.1" or "1.2+0.2-0.1", with "*" for any footnote
# mark. Other cells stay as they are.
plain_numbers <- function(cells) {
  rows <- grep("[^ -~]|[$\\\\^*{(]|[xX] ?10|\\+/?-|\\+or|\\d[dD][-+]?\\d", cells, perl = TRUE)
  rows <- rows[nchar(cells[rows]) <= 200]
  if (!length(rows)) {
    return(cells)
  }
  raised <- "\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207b\u207a"
  digits <- "(\\d[\\d.,]*|[.,]\\d+)"
  text <- substitute_all(narrow(cells[rows]), list(
    c("\\\\(tablenotemark|tablefootmark|tnote)\\{\\w*\\}|\\\\d?dag(ger)?|\\\\ast", "*"),
    c("[\u2020\u2021\u00a7\u1d43\u1d47\u1d9c\u1d48\u1d49]", "*"),
    c("\\\\(nodata|[lc]dots)|\u22ef", "..."),
    c("\\\\pm|\\+/?-|\\+or ?-", "\u00b1"),
    c("\\\\(times|cdot)|[\u00d7\u00b7\u22c5X]|\\*(?= ?10)", "x"),
    c("\\\\textminus|[\u2212\u2013\u2010-\u2012]", "-"),
    c("\\\\(mathrm|rm|ph[nsd])|[${}]|(?<=\\d)(\\\\,|[\u2009\u202f])(?=\\d{3})", ""),
    c("\\\\[,; ]|\\h", " "),
    c("(?<!\\d) +| +(?![\\d(])| (?=\\(\\d*[.,])", ""),
    c(sprintf("([%s]+)", raised), "^\\1")
  ))
  text <- substitute_all(chartr(raised, "0123456789\u2212+", text), list(
    c("\u2212|^--(?=\\d)", "-"),
    c("(\\^[a-z*](,[a-z*])*|\\*)+$", "*"),
    c("^([<>]?-?)10(?:\\^|\\*\\*)([-+]?\\d+)(\\*?)$", "\\11e\\2\\3"),
    c("x10(?:(?:\\^|\\*\\*)\\(?([-+]?\\d+)\\)?|([-+]\\d+))|(?<=\\))[eE]([-+]?\\d+)", "@\\1\\2\\3"),
    c("(\\.\\d+)x10([1-9]\\d?)$", "\\1e\\2"),
    c("(?<=\\d)[dD](?=[-+]?\\d+$)(?<!^\\d{6}[dD])", "e"),
    c(sprintf("\\^\\+%1$s_-%1$s", digits), "+\\1-\\2"),
    c(sprintf("_-%1$s\\^\\+%1$s", digits), "+\\2-\\1"),
    c("(?<=\\d)\\((\\d*[.,]\\d+)\\)", "\u00b1\\1"),
    c("^\\(([^()]*)\\)(?=@)", "\\1")
  ))
  text <- with_shared_power(with_last_digit_errors(text))
  number <- paste0(digits, "([eE][-+]?\\d+)?")
  whole <- sprintf("^([<>]?[-+]?%1$s(\u00b1%1$s|\\+%1$s-%1$s)?\\*?|\\.\\.\\.)$", number)
  is_number <- grepl(whole, text, perl = TRUE)
  replace(cells, rows[is_number], text[is_number])
}

# 20.12(5) is 20.12 with an error of 0.05.
with_last_digit_errors <- function(text) {
  pattern <- "^([-+]?\\d+(?:([.,])(\\d+))?)\\((\\d+)\\)(.*)"
  rows <- grep(pattern, text, perl = TRUE)
  part <- function(i) sub(pattern, paste0("\\", i), text[rows], perl = TRUE)
  error <- sprintf("%.*f", nchar(part(3)), as.numeric(part(4)) / 10^nchar(part(3)))
  error <- ifelse(part(2) == ",", chartr(".", ",", error), error)
  replace(text, rows, paste0(part(1), "\u00b1", error, part(5)))
}

# A typeset power of ten, marked "@", belongs to the value and to its errors.
with_shared_power <- function(text) {
  substitute_all(text, list(
    c("^([-+]?[\\d.,]+)\u00b1([\\d.,]+)(@[-+]?\\d+)", "\\1\\3\u00b1\\2\\3"),
    c("^([-+]?[\\d.,]+)\\+([\\d.,]+)-([\\d.,]+)(@[-+]?\\d+)", "\\1\\4+\\2\\4-\\3\\4"),
    c("@", "e")
  ))
}

# Each column's decimal mark is the one that it shows, or else the one that the table shows. A cell
# such as "1,088" shows nothing, and is no number unless other cells group their thousands.
with_decimal_points <- function(table, decimal = NULL) {
  text <- names(table)[vapply(table, is.character, TRUE)]
  spaced <- "^[<>]?[-+]?[1-9]\\d{0,2}(?:[\\h'\u2019]\\d{3})+(?:[.,]\\d+)?$"
  table[text] <- lapply(table[text], function(cells) {
    rows <- grep(spaced, cells, perl = TRUE)
    replace(cells, rows, gsub("[\\h'\u2019]", "", cells[rows], perl = TRUE))
  })
  everything <- grep("^[<>]?[-+]?[.,]?\\d", unlist(table[text], use.names = FALSE), value = TRUE)
  if (is.null(decimal) && !any(grepl(",", everything, fixed = TRUE))) {
    return(table)
  }
  usual <- decimal %||% shown_mark(everything) %||% "."
  for (name in text) {
    cells <- table[[name]]
    mark <- decimal %||% shown_mark(cells) %||% usual
    style <- number_style(mark)
    rows <- grep(style$grouped, cells, perl = TRUE)
    if (!is.null(decimal) || any(grepl(style$surely_grouped, everything, perl = TRUE))) {
      cells[rows] <- gsub(style$other, "", cells[rows], fixed = TRUE)
    } else if (mark == "," && length(rows)) {
      stop_input(
        "Column ", name, " holds ", cells[rows[1]], ", whose mark could be a decimal one or stand ",
        "between thousands. Say which mark is the decimal one, with decimal (--decimal)."
      )
    }
    rows <- if (mark == ",") grep("^[<>~]? ?[-+]?,?\\d", cells)
    cells[rows] <- gsub("(?<![^\\d\\s<>\u00b1+-]),(?=\\d)", ".", cells[rows], perl = TRUE)
    table[[name]] <- cells
  }
  table
}

number_style <- function(mark) {
  other <- setdiff(c(".", ","), mark)
  pattern <- function(form) gsub("P", mark, gsub("G", other, form))
  head <- "^[<>]?[-+]?[1-9]\\d{0,2}"
  list(
    other = other,
    grouped = pattern(paste0(head, "([G]\\d{3})+([P]\\d*)?$")),
    surely_grouped = pattern(paste0(head, "[G]\\d{3}(([G]\\d{3})+([P]\\d*)?|[P]\\d+)$")),
    surely_decimal = pattern(paste0(
      "(?!", head, "[P]\\d{3}$)^[<>]?[-+]?\\d*[P]\\d+([eE][-+]?\\d+)?( |\u00b1|$)"
    ))
  )
}

# The decimal mark that the cells prove, unless they prove both or neither.
shown_mark <- function(cells) {
  proves <- function(mark) {
    style <- number_style(mark)
    any(grepl(paste0(style$surely_decimal, "|", style$surely_grouped), cells, perl = TRUE))
  }
  proven <- Filter(proves, c(".", ","))
  if (length(proven) == 1) proven
}
