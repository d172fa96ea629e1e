# Objects as one Helm release, which is how Cluster Toolkit applies manifests.
terraform {
  required_providers {
    helm = { source = "registry.terraform.io/hashicorp/helm" }
  }
}

variable "chart" { type = string }

resource "helm_release" "objects" {
  name  = basename(var.chart)
  chart = var.chart
}
