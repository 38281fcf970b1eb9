# A term is a vector of feature names to multiply, and a formula is a list of terms. Neither is
# ever text that R parses, so a column's name cannot run as code.

main_effects <- function(features) as.list(features)

squares <- function(features) lapply(features, rep, 2)

# R's (a + b + ...)^2 without its main effects.
pairwise <- function(variables) {
  if (length(variables) < 2) list() else utils::combn(variables, 2, unlist, simplify = FALSE)
}

# Physical combinations that a term may name as it names a feature. Saved models rely on these.
derived_features <- list(
  log10_pulse_width = list(
    from = c("log10_fluence", "log10_peak_flux"),
    value = function(fluence, peak) fluence - peak
  ),
  log10_plateau_fluence = list(from = c("log10_Fa", "log10_Ta"), value = `+`),
  log10_late_flux = list( # on the decay at 11 hours, unless the plateau lasts longer
    from = c("log10_Fa", "log10_Ta", "alpha"),
    value = function(flux, time, alpha) flux - alpha * pmax(4.6 - time, 0)
  )
)

with_derived <- function(features) {
  available <- vapply(derived_features, function(derived) all(derived$from %in% features), TRUE)
  union(features, names(derived_features)[available])
}

term_matrix <- function(x, terms) {
  for (name in setdiff(unlist(terms), colnames(x))) {
    derived <- derived_features[[name]]
    value <- do.call(derived$value, lapply(derived$from, function(feature) x[, feature]))
    x <- cbind(x, matrix(value, dimnames = list(NULL, name)))
  }
  columns <- vapply(terms, function(term) {
    product <- x[, term[1]]
    for (name in term[-1]) product <- product * x[, name]
    product
  }, numeric(nrow(x)), USE.NAMES = FALSE)
  matrix(columns, nrow(x))
}

rescale <- function(x, center, scale) {
  (x - rep(center, each = nrow(x))) / rep(scale, each = nrow(x))
}

# Terms with zero mean and unit variance. mgcv loses rank on Eq. A3 without this.
standard_design <- function(x, terms) {
  raw <- term_matrix(x, terms)
  center <- colMeans(raw)
  centred <- rescale(raw, center, rep(1, length(terms)))
  scale <- sqrt(colSums(centred^2) / (nrow(x) - 1))
  scale[scale <= 1e-12 * abs(center)] <- 1
  list(x = centred / rep(scale, each = nrow(x)), center = center, scale = scale)
}

#' The features and formulas of Dainotti et al. (2024)
#'
#' The seven features that LASSO keeps in Dainotti et al. (2024), and their Eqs. A1-A3. A formula
#' is a list of terms, and a term is a vector of the features that it multiplies.
#'
#' @return A character vector, and a named list of three formulas.
#' @examples
#' paper_features()
#' lengths(paper_formulas())
#' @export
paper_formulas <- function() {
  peak <- "log10_peak_flux"
  shared <- c(squares(c(peak, "log10_NH", "beta")), peak)
  interacting <- list(
    A1 = c(shared, squares("photon_index"), "alpha"),
    A2 = c(shared, "alpha"),
    A3 = c(shared, "log10_NH")
  )
  lapply(interacting, function(variables) {
    c(main_effects(paper_features()), squares(paper_features()), pairwise(variables))
  })
}

#' @rdname paper_formulas
#' @export
paper_features <- function() {
  c("log10_peak_flux", "photon_index", "log10_NH", "log10_Fa", "log10_Ta", "alpha", "beta")
}
