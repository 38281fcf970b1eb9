# SuperLearner over a list of learners. Returns `learners`, each as plain data with its weight
# and cross-validated RMSE, and the ensemble's out-of-fold predictions.
fit_ensemble <- function(x, y, library, method = SuperLearner::method.NNLS()) {
  fit <- run_super_learner(x, y, library, method)
  failed <- fit$errorsInCVLibrary | fit$errorsInLibrary
  # SuperLearner would drop these learners, or predict zero, with only a warning.
  if (!(sum(fit$coef[!failed]) > 0)) {
    stop_input("No learner could predict the redshift from these bursts.")
  }
  if (any(failed)) {
    warn_user(
      "Learners left out because they failed: ", listing(names(library)[failed]),
      " (", listing(fit$failures, 2), ")."
    )
  }
  learners <- lapply(unname(which(!failed)), function(i) {
    c(
      list(name = names(library)[i], weight = fit$coef[[i]], rmse_log = sqrt(fit$cvRisk[[i]])),
      fit$fitLibrary[[i]]
    )
  })
  list(learners = learners, out_of_fold = drop(fit$Z %*% fit$coef))
}

run_super_learner <- function(x, y, library, method) {
  failures <- character()
  wrap <- function(learner) {
    function(...) {
      given <- list(...)
      tryCatch(
        {
          fit <- learner(given$X, given$Y)
          predicted <- predict_learner(fit, given$newX)
          if (!all(is.finite(predicted))) stop("a prediction is not finite")
          list(pred = predicted, fit = fit)
        },
        error = function(e) {
          failures <<- union(failures, conditionMessage(e))
          list(pred = rep(NA_real_, nrow(given$newX)), fit = list())
        }
      )
    }
  }
  # SuperLearner looks learners and its screen up by name in `env`, so nothing is attached.
  wrappers <- stats::setNames(lapply(library, wrap), paste0("learner", seq_along(library)))
  method$require <- NULL
  fit <- tryCatch(
    suppressMessages(suppressWarnings(SuperLearner::SuperLearner(
      y, x,
      SL.library = names(wrappers), method = method, cvControl = list(V = min(10, length(y))),
      env = list2env(c(wrappers, All = SuperLearner::All))
    ))),
    error = function(e) {
      stop_input("No learner could be fitted: ", listing(c(failures, conditionMessage(e)), 2), ".")
    }
  )
  fit$failures <- failures
  fit
}

# Plain NNLS chases noise among learners this alike. These weights add up to one and start on the
# `favourite` learner, which they leave as far as the out-of-fold errors justify: moving them all
# costs as much as `strength` badly predicted bursts.
shrunken_weights <- function(favourite, strength = 10) {
  method <- SuperLearner::method.NNLS()
  solve_nnls <- method$computeCoef
  method$computeCoef <- function(...) {
    given <- list(...)
    errors <- given$Z - given$Y
    risk <- colMeans(errors^2)
    pull <- sqrt(strength * min(risk))
    rows <- rbind(errors, diag(pull, length(risk)), 100)
    rows[, as.logical(given$errorsInLibrary)] <- 0
    target <- c(0 * given$Y, pull * (seq_along(risk) == favourite), 100)
    solved <- solve_nnls(
      Z = rows, Y = target, libraryNames = given$libraryNames, verbose = FALSE, obsWeights = 1
    )
    list(cvRisk = risk, coef = solved$coef)
  }
  method
}

# log10(1 + z) for each row of complete features.
predict_ensemble <- function(learners, x) {
  y <- numeric(nrow(x))
  for (learner in learners) {
    if (learner$weight > 0) y <- y + learner$weight * predict_learner(learner, x)
  }
  y
}

learner_table <- function(learners) {
  field <- function(name, type = 0) vapply(learners, `[[`, type, name)
  data.frame(learner = field("name", ""), weight = field("weight"), rmse_log = field("rmse_log"))
}
