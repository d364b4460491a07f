variable "users" { type = list(object({ name = string, team = string })) }
variable "sizes" { type = list(number) }

resource "aws_iam_user" "all" {
  count = var.enabled ? length(var.users) : 0
  name  = var.users[count.index].name
}

resource "aws_iam_access_key" "all" {
  count = length(aws_iam_user.all)
  user  = element(aws_iam_user.all.*.name, count.index)
}

resource "aws_nat_gateway" "nat" {
  count     = var.subnet_count
  subnet_id = var.subnet_ids[count.index]
}

resource "aws_ebs_volume" "home" {
  for_each = { for index, user in var.users : index => user }
}

resource "aws_ebs_snapshot" "home" {
  for_each = toset([for volume in aws_ebs_volume.home : volume.id])
}

resource "aws_vpc" "main" {
  count = var.create_vpc ? 1 : 0
}

output "all" {
  value = <<-EOT
    ${aws_ebs_volume.home[*].id}
    ${values(aws_ebs_volume.home)[0].id}
    ${jsonencode({ for index, user in var.users : user.name => var.sizes[index] })}
    ${aws_vpc.main[0].id}
  EOT
}
