variable "teams" {
  type = list(string)
}

resource "aws_s3_bucket" "audit" {
  count         = length(var.teams)
  bucket        = "acme-audit-${var.teams[count.index]}"
  force_destroy = true
}
