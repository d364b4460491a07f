module "audit" {
  source = "./audit"
  owners = ["alice", "bob", "carol"]
}
