# Python's tests read the same files, and hold them to the same answers.
answers <- read.csv(test_path("cases", "answers.csv"), colClasses = "character")

for (i in seq_len(nrow(answers))) {
  test_that(paste(answers$file[i], "gives its", answers$column[i]), {
    read <- function() suppressWarnings(read_catalog(test_path("cases", answers$file[i])))
    if (answers$column[i] == "error") {
      expect_refusal(read(), answers$values[i])
    } else {
      expect_equal(read()[[answers$column[i]]], scan(text = answers$values[i], quiet = TRUE))
    }
  })
}

test_that("every join applies, and brings its own columns", {
  paths <- test_path("cases", c("j0.csv", "j1.csv", "j2.csv"))
  words <- c("--join", paths[2], "--out", "x", paste0("--join=", paths[3]))
  joined <- read_catalog(paths[1], join = repeated_option(words, "--join"))
  expect_equal(joined[c("gamma", "Epeak", "uvot_band")],
               data.frame(gamma = c(1.9, 2.1), Epeak = c(80, 120), uvot_band = c(3, 7)))
})
