# UVOT's magnitudes as one feature. The Lyman break empties its filters one by one as z grows.

# The filters from the bluest, as people and Swift's table spell them.
uvot_filters <- c(
  "[uivw]{0,3}w2", "[uvwb]{0,3}m2", "[uiv]{0,3}w1|uv1w", "uu?", "bb?", "vv?|white|wh"
)
uvot_undetected <- length(uvot_filters) + 1

# The bluest filter with a detection, from text such as "V=16.5|U_fc=16.3; uvw1 > 20.7".
parse_uvot_band <- function(text) {
  text <- substitute_all(tolower(narrow(text)), list(
    c("\u2265|[=:] *>|>=", ">"),
    c("= *([\\d.]+) *\\([01](\\.\\d+)? ?sigma", ">\\1"), # under two sigma is no detection
    c("[_ -]?\\(?fc\\)?|\\bband\\b|uvot[-_ /]?", " ") # a finding chart is an image like any other
  ))
  reports <- function(filters, sign) {
    pattern <- sprintf("(?<![a-z])(%s) *%s *\\d\\d", paste(filters, collapse = "|"), sign)
    grepl(pattern, text, perl = TRUE)
  }
  band <- ifelse(reports(uvot_filters, ">"), uvot_undetected, NA_real_)
  for (i in rev(seq_along(uvot_filters))) band[reports(uvot_filters[i], "[=~:\u2248 ]")] <- i
  # V alone says nothing of the bluer filters.
  replace(band, !reports(c(utils::head(uvot_filters, -1), "white|wh"), "[>=~:\u2248 ]"), NA)
}

# Bursts that UVOT missed scatter far more than those that it saw, and are calibrated apart.
uvot_group <- function(x) {
  band <- if ("uvot_band" %in% colnames(x)) x[, "uvot_band"] else rep(NA, nrow(x))
  c("uvot_detected", "uvot_undetected")[1 + (band >= uvot_undetected)]
}
