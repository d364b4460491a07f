variable "name" {
  type = string
}

variable "encrypted" {
  type = bool
}

# Stands in for a database: a new name replaces it, and so does encryption.
resource "terraform_data" "database" {
  triggers_replace = { name = var.name, encrypted = var.encrypted }
}

output "id" {
  value = terraform_data.database.id
}
