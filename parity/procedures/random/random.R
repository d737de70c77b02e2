random_draws <- function(data, arguments) {
  call <- with_arguments(quote(sample()), arguments[names(arguments) != "sample_kind"])
  if (!is.null(data$prob)) call$prob <- quote(data$prob)
  list(call = c(call, quote(runif(5))), sample = eval(call), runif = runif(5), state = .Random.seed)
}
