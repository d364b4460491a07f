# One small case for each way that real modules use count. A block's name starts with what
# positional_count says of it: error, warning or pass.

locals {
  queue_total = length(var.queues)
  admins      = compact([var.owner, var.deputy, var.robot])
  admin_total = 3
  has_cache   = var.cache_size != "" && !var.offline ? 1 : 0
}

# The length of the list: plain, behind a condition, through a local, and summed.
resource "t" "error_length" {
  count = length(var.queues)
  name  = var.queues[count.index]
}
resource "t" "error_gated_length" {
  count = var.offline ? 0 : length(var.queues)
  topic = element(var.queues, count.index)
}
resource "t" "error_length_in_a_local" {
  count = local.queue_total
  name  = var.queues[count.index]
}
resource "t" "error_sum_of_lengths" {
  count = length(var.readers) + length(var.writers)
  login = element(concat(var.readers, var.writers), count.index)
}

# The list arrives through another block, as a map's keys, or in a tag alone.
resource "t" "error_through_a_resource" {
  count = length(var.queues)
  queue = t.error_length[count.index].id
}
resource "t" "error_map_keys" {
  count = length(var.limits)
  limit = var.limits[element(keys(var.limits), count.index)]
}
resource "t" "error_tag_only" {
  count = length(var.queues)
  tags  = merge(var.tags, { Name = "for-${var.queues[count.index]}" })
}

# The length is passed or written beside the list.
resource "t" "warning_count_variable" {
  count = var.disk_ids_length
  disk  = var.disk_ids[count.index]
}
resource "t" "warning_count_local" {
  count  = var.offline ? 0 : local.admin_total
  member = element(local.admins, count.index)
}

# Switches.
resource "t" "pass_switch" {
  count = var.offline ? 0 : 1
}
resource "t" "pass_switch_with_an_index" {
  count  = var.offline ? 0 : 1
  parent = t.pass_switch[count.index].id
}
resource "t" "pass_switch_in_a_local" {
  count = local.has_cache
}
resource "t" "pass_switch_in_a_variable_with_an_index" {
  count  = var.with_cache
  parent = t.pass_switch_in_a_local[count.index].id
}
resource "t" "pass_switch_on_a_length" {
  count = length(var.queues) == 0 ? 0 : 1
}
resource "t" "pass_switch_on_a_length_with_an_index" {
  count  = length(var.queues) > 0 ? 1 : 0
  parent = t.pass_switch_on_a_length[count.index].id
}

# Pools, and what hangs on their members.
resource "t" "pass_pool" {
  count = var.runners
  name  = "runner-${count.index + 1}"
}
resource "t" "pass_sibling_of_a_pool" {
  count  = var.runners
  runner = element(t.pass_pool[*].id, count.index)
}
resource "t" "pass_length_of_a_pool" {
  count = length(t.pass_pool)
  name  = "watch-${t.pass_pool[count.index].id}"
}
resource "t" "pass_pool_spread_over_zones" {
  count = var.runners
  name  = format("runner-%02d", count.index)
  zone  = element(var.zones, count.index)
}
resource "t" "pass_pool_behind_a_length" {
  count = length(var.own_runners) > 0 ? 0 : var.runners
  name  = "spare-${count.index}"
}
resource "t" "pass_pool_with_a_provisioner" {
  count = var.runners
  provisioner "local-exec" {
    command = "ping ${var.addresses[count.index]}"
  }
}
resource "t" "pass_sized_by_a_length" {
  count = length(var.zones)
}

# These could be read either way.
resource "t" "pass_pool_with_a_list_beside_it" {
  count   = var.runners
  name    = "runner-${count.index}"
  address = element(var.addresses, count.index)
}
resource "t" "pass_pool_with_another_pools_outputs" {
  count   = var.runners
  name    = "runner-${count.index}.example.com"
  records = [module.fleet.addresses[count.index]]
}
resource "t" "pass_fixed_number_of_computed_values" {
  count = 2
  name  = t.pass_switch[0].challenges[count.index]
}
resource "t" "pass_list_in_a_connection_only" {
  count = length(var.addresses)
  connection {
    host = var.addresses[count.index]
  }
}
resource "t" "pass_chain_of_numbered_blocks" {
  count  = length(var.zones)
  parent = t.pass_sized_by_a_length[count.index].id
}
