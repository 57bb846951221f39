# Lets exactproj audit base R:   exactproj audit --command 'Rscript adapter.R'
# It reads one JSON request from each line, and writes one JSON answer on each. Needs jsonlite.

solvers <- list(
  eigh = list(name = "base::eigen", solve = function(A, B = NULL) {
    if (!is.null(B)) return(NULL)
    fit <- eigen(A, symmetric = TRUE)
    ascending <- rev(seq_along(fit$values))
    list(eigenvalues = fit$values[ascending], eigenvectors = fit$vectors[, ascending, drop = FALSE])
  }),
  svd = list(name = "base::svd", solve = function(A) {
    fit <- svd(A)
    list(singular_values = fit$d, left_vectors = fit$u, right_vectors = fit$v)
  }),
  pca = list(name = "stats::prcomp", solve = function(X) {
    if (nrow(X) < ncol(X)) return(NULL)  # prcomp then keeps fewer components than there are columns
    fit <- prcomp(X)
    list(variances = fit$sdev^2, components = fit$rotation)
  }),
  regress = list(name = "stats::lm", solve = function(X, y) {
    fit <- lm(y ~ X)
    results <- list(rss = deviance(fit), rank = fit$rank)
    # At deficient rank lm drops columns, where the reference takes the solution of least norm.
    if (anyNA(coef(fit))) return(results)
    c(list(coefficients = coef(fit), standard_errors = sqrt(diag(vcov(fit)))), results)
  }),
  cca = list(name = "stats::cancor", solve = function(X, Y) list(correlations = cancor(X, Y)$cor)),
  lda = list(name = "stats::manova", solve = function(X, groups) {
    fit <- summary(manova(X ~ factor(groups)), test = "Wilks")
    list(eigenvalues = fit$Eigenvalues[1, seq_len(min(ncol(X), max(groups)))], wilks = fit$stats[1, "Wilks"])
  }),
  projector = list(name = "base::qr.fitted", solve = function(A) {
    list(projected = qr.fitted(qr(A), diag(nrow(A))[, 1:2]))
  })
)

# Numbers travel as hexadecimal floats, so nothing is rounded on the way in or out.
from_text <- function(x) structure(as.numeric(x), dim = dim(x))
to_text <- function(x) structure(sprintf("%a", as.numeric(x)), dim = dim(x))

answer <- function(request) {
  solver <- solvers[[request$operation]]
  if (is.null(solver) || request$precision != "float64") return(list(unsupported = TRUE))
  reply <- tryCatch({
    results <- suppressWarnings(do.call(solver$solve, lapply(request$inputs, from_text)))
    if (is.null(results)) list(unsupported = TRUE) else list(results = lapply(results, to_text))
  }, error = function(error) list(refused = conditionMessage(error)))
  c(list(`function` = solver$name), reply)
}

requests <- file("stdin", "r")
while (length(line <- readLines(requests, n = 1))) {
  writeLines(jsonlite::toJSON(answer(jsonlite::fromJSON(line)), auto_unbox = TRUE))
  flush(stdout())
}
