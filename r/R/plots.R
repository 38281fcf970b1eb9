# Base-graphics versions of the figures. Python draws its own from the same numbers.

ink <- c(blue = "#0072B2", red = "#D55E00", green = "#009E73", pink = "#CC79A7", sky = "#56B4E9")

#' Figures of a catalogue, a search and a validation
#'
#' These draw the figures of Dainotti et al. (2024): `plot_features()` Fig. 1, `plot_missing()`
#' Fig. 2, `plot_lasso()` Fig. 6 and `plot_search()` Fig. 7. `plot()` of a validation draws Fig. 3,
#' and for the protocol `"paper"` Figs. 9, 8, 1, 2 and 6 as well, a page each.
#'
#' @inheritParams impute_features
#' @param pattern The result of [missing_pattern()].
#' @param lasso The result of [select_features()].
#' @param search The result of [search_formulas()].
#' @param x The result of [validate_redshift()].
#' @param ... Not used.
#' @return Nothing.
#' @examples
#' catalog <- simulate_catalog(60)
#' plot_features(catalog, c("log10_Fa", "log10_Ta"))
#' plot_missing(missing_pattern(catalog))
#' @export
plot_features <- function(catalog, features = NULL) {
  label <- function(x, y) {
    graphics::text(mean(range(x, na.rm = TRUE)), mean(range(y, na.rm = TRUE)), starred_r(x, y))
  }
  dots <- function(x, y) graphics::points(x, y, pch = 20, cex = 0.4, col = ink["blue"])
  values <- feature_correlations(catalog, features)$values
  graphics::pairs(values, lower.panel = dots, upper.panel = label, gap = 0.2)
}

feature_correlations <- function(catalog, features = NULL) {
  catalog <- clean_catalog(catalog)
  values <- cbind("log10(1+z)" = to_log(catalog$z), all_features(catalog, features))
  values <- as.data.frame(values[, colSums(!is.na(values)) > 0, drop = FALSE])
  if (ncol(values) < 2) stop_input("A scatter matrix needs two or more columns with values.")
  pairs <- utils::combn(names(values), 2)
  label <- apply(pairs, 2, function(pair) starred_r(values[[pair[1]]], values[[pair[2]]]))
  list(values = values, pairs = data.frame(x = pairs[1, ], y = pairs[2, ], label))
}

starred_r <- function(x, y) {
  test <- if (sum(!is.na(x + y)) > 2) suppressWarnings(stats::cor.test(x, y))
  if (!isTRUE(test$p.value >= 0)) {
    return("")
  }
  sprintf("%.2f%s", test$estimate, strrep("*", sum(test$p.value < c(0.1, 0.05, 0.01))))
}

#' @rdname plot_features
#' @export
plot_missing <- function(pattern) {
  withr::local_par(mar = c(9, 4, 3, 1))
  rows <- rev(seq_len(nrow(pattern)))
  gaps <- as.matrix(pattern[rows, -ncol(pattern), drop = FALSE])
  counts <- pattern[rows, ncol(pattern)]
  graphics::image(
    0:ncol(gaps), 0:nrow(gaps), t(gaps),
    zlim = 0:1, col = ink[c("sky", "red")], axes = FALSE, xlab = "", ylab = "Bursts",
    main = "Missing (orange) and measured (blue)"
  )
  graphics::abline(h = 0:nrow(gaps), v = 0:ncol(gaps), col = "white")
  labels <- sprintf("%s (%d)", colnames(gaps), colSums(gaps * counts))
  graphics::axis(1, seq_along(labels) - 0.5, labels, las = 2, tick = FALSE, cex.axis = 0.8)
  graphics::axis(2, seq_along(counts) - 0.5, counts, las = 1, tick = FALSE)
  invisible()
}

#' @rdname plot_features
#' @export
plot_lasso <- function(lasso) {
  draw_bars(lasso$feature, lasso$coefficient, "LASSO coefficient per standard deviation")
}

#' @rdname plot_features
#' @export
plot_search <- function(search) {
  withr::local_par(mfrow = c(1, 2))
  scores <- search$scores
  panel <- function(r, rmse, ...) {
    plot(r, rmse, pch = 20, cex = 0.4, xlab = "r in log10(1+z)", ylab = "RMSE in log10(1+z)", ...)
  }
  color <- ifelse(scores$passed, ink["red"], "grey")
  panel(scores$r, scores$rmse, col = color, log = "y", main = "Cross-validated")
  graphics::abline(v = search$thresholds$min_r, h = search$thresholds$max_rmse)
  if (any(scores$passed)) {
    passed <- scores[scores$passed, ]
    panel(passed$test_r, passed$test_rmse, col = ink["red"], main = "Test set")
    graphics::points(passed$test_r[passed$best], passed$test_rmse[passed$best], pch = 8)
  }
  invisible()
}

#' @rdname plot_features
#' @export
plot.grbstat_validation <- function(x, ...) {
  table <- x$predictions
  corrected <- table[!is.na(table[["z_corrected"]]), ]
  withr::with_par(list(mfrow = c(1, 2)), {
    if (is.null(x$stages)) {
      draw_redshifts(table$z, table$z_pred, table$z_lower68, table$z_upper68, "Out of fold")
    } else {
      draw_paper_panel(corrected, "z_corrected", "Corrected with the true z")
    }
    draw_bars(x$importance$feature, x$importance$importance, "Relative importance")
    if (is.null(x$stages)) {
      return(invisible())
    }
    training <- table[table$subset == "training", ]
    draw_paper_panel(training, "z_pred", "Cross-validated")
    draw_paper_panel(corrected, "z_corrected", "Cut and corrected")
    draw_paper_panel(training, "z_fitted", "Training set")
    draw_paper_panel(table[table$subset == "test", ], "z_fitted", "Test set")
  })
  plot_features(table, utils::head(names(x$missing), -1))
  plot_missing(x$missing)
  if (!is.null(x$lasso)) plot_lasso(x$lasso)
  invisible()
}

draw_redshifts <- function(z, z_pred, low, high, title) {
  limits <- c(0, 1.05 * max(z, z_pred))
  plot(
    z, z_pred,
    xlim = limits, ylim = limits, xlab = "Measured z", ylab = "Predicted z", pch = 20,
    col = ink["blue"], panel.first = graphics::segments(z, low, z, high, col = "grey80"),
    main = sprintf("%s\n%d bursts, r = %.2f", title, length(z), error_summary(z, z_pred)$r)
  )
  graphics::abline(0, 1)
}

draw_paper_panel <- function(table, column, title) {
  z_pred <- table[[column]]
  large <- table$large_error
  shift <- replace(z_pred - table$z_pred, large, NA)
  draw_redshifts(table$z, z_pred, table$z_min + shift, table$z_max + shift, title)
  graphics::points(table$z[large], z_pred[large], pch = 17, col = ink["red"])
  for (k in c(-2, -1, 1, 2)) {
    slope <- 10^(k * redshift_cones(table$z, z_pred)$sigma)
    graphics::abline(slope - 1, slope, col = ink[c("green", "pink")][abs(k)], lty = abs(k) + 1)
  }
}

draw_bars <- function(names, values, label) {
  withr::local_par(mar = c(5, 8, 3, 1))
  graphics::barplot(
    sort(values),
    names.arg = names[order(values)], horiz = TRUE, las = 1, col = ink["blue"], border = NA,
    xlab = label
  )
  invisible()
}
