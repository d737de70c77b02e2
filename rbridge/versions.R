versions <- function(packages) {
  version_of <- function(package) {
    if (!nzchar(system.file(package = package))) return("not installed")
    utils::packageDescription(package, fields = "Version")
  }
  c(list(R = as.character(getRversion()), platform = R.version$platform),
    sapply(unlist(packages), version_of, simplify = FALSE))
}
