# Fits the files that logreg.py has left in a folder, and prints the seconds of a warm fit.
suppressMessages(library(glmnet))
arguments <- commandArgs(trailingOnly = TRUE)
setwd(arguments[1])
numbers <- function(name) readBin(name, "double", file.size(name) / 8)
y <- numbers("y")
lambda <- numbers("lambda")
x <- if (file.exists("x.mtx")) as(Matrix::readMM("x.mtx"), "CsparseMatrix") else matrix(numbers("x"), nrow = length(y))
fit <- function(x) {
  suppressWarnings(glmnet(x, y, family = arguments[2], lambda = lambda, standardize = FALSE, thresh = as.numeric(arguments[3])))
}
invisible(fit(x[, 1:2]))
seconds <- system.time(model <- fit(x))[["elapsed"]]
writeBin(as.vector(as.matrix(coef(model))), "coefficients")
cat(seconds)
