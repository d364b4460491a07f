variable "create" {
  type    = bool
  default = true
}

variable "name" {
  type = string
}

variable "hash_key" {
  type = string
}

variable "tags" {
  type    = map(string)
  default = {}
}

resource "aws_dynamodb_table" "this" {
  count = var.create ? 1 : 0

  name         = var.name
  billing_mode = "PAY_PER_REQUEST"
  hash_key     = var.hash_key
  tags         = var.tags

  attribute {
    name = var.hash_key
    type = "S"
  }
}

output "arn" {
  value = try(aws_dynamodb_table.this[0].arn, null)
}
