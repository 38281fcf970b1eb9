test_that("a saved model predicts as it did", {
  path <- withr::local_tempfile()
  save_model(shared_model(), path)
  new <- simulate_catalog(30, seed = 2)
  expect_identical(predict_redshift(load_model(path), new), predict_redshift(shared_model(), new))
  expect_refusal(save_model(shared_model(), path), "exists")
})

test_that("a damaged or foreign file is refused", {
  text <- model_to_json(train_redshift(simulate_catalog(30), c("Fa", "beta"), imputations = 1))
  expect_refusal(model_from_json(substr(text, 1, 500)), "not a redshift model")
  expect_refusal(model_from_json("[1, 2]"), "not a redshift model")
  expect_refusal(model_from_json(sub("version\":2", "version\":3", text)), "format version 3")
  content <- jsonlite::parse_json(text)
  needed <- c("features", "seed", "learners", "calibration", "correction", "z", "imputed", "tables")
  for (name in needed) {
    for (junk in list(NULL, "q()", list(list(-1)))) {
      content_with_junk <- replace(content, name, list(junk))
      expect_refusal(model_from_json(as_json(content_with_junk)), "is damaged")
    }
  }
})
