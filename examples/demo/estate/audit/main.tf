variable "owners" {
  type = list(string)
}

# Stands in for a bucket: a new name replaces it.
resource "terraform_data" "bucket" {
  count            = length(var.owners)
  triggers_replace = "acme-audit-${var.owners[count.index]}"
}
