module "orders" {
  source    = "../database"
  name      = "acme-orders"
  encrypted = false
}

module "audit" {
  source = "./audit"
  owners = ["alice", "bob", "carol"]
}
