test_that("a data set is downloaded once, checked, and corrected", {
  server <- withr::local_tempdir()
  withr::local_envvar(GRBSTAT_DATA = "", R_USER_CACHE_DIR = withr::local_tempdir())
  fetch <- function() fetch_data_set("optical", paste0("file://", server))
  expect_refusal(fetch(), "Cannot download")

  source <- data_set_sources()[1, ]
  served <- file.path(server, source$repository, source$commit, source$path)
  dir.create(dirname(served), recursive = TRUE)
  writeLines(c("grb,z", "061021A,3"), served)
  expect_refusal(fetch(), "Cannot download")
  writeLines(c("grb,z", "061021A,3", paste0("b", 1:170, ",1")), served)
  path <- fetch()
  unlink(served)
  expect_equal(fetch(), path)
  withr::local_envvar(GRBSTAT_DATA = dirname(dirname(path)))
  expect_equal(read_catalog("optical")$z[1:2], c(0.3463, 1))
  expect_refusal(read_catalog("xray"), "is missing")
})
