variable "teams" {
  type    = list(string)
  default = ["alice", "bob", "carol"]
}

variable "public_ports" {
  type    = list(number)
  default = [443]
}

module "orders" {
  source   = "./table"
  name     = "acme-orders"
  hash_key = "id"
  tags     = { team = "shop" }
}

module "archive" {
  source = "./archive"
  teams  = var.teams
}

resource "aws_iam_user" "auditor" {
  count = length(var.teams)
  name  = "auditor-${var.teams[count.index]}"
}

resource "aws_security_group" "portal" {
  name = "audit-portal"

  dynamic "ingress" {
    for_each = var.public_ports
    content {
      protocol    = "tcp"
      from_port   = ingress.value
      to_port     = ingress.value
      cidr_blocks = ["0.0.0.0/0"]
    }
  }
}
