# Objects as a resource each, so that a plan compares every one of them.
terraform {
  required_providers {
    kubernetes = { source = "registry.terraform.io/hashicorp/kubernetes" }
  }
}

variable "objects" { type = any }

resource "kubernetes_manifest" "object" {
  for_each = { for object in var.objects : object.metadata.name => object }
  manifest = each.value
}
