# Cluster Toolkit's order: Kueue, a pause for its webhook, the queues, then JobSet.
terraform {
  required_providers {
    helm = { source = "registry.terraform.io/hashicorp/helm" }
  }
}

variable "charts" { type = map(string) }
variable "sleep" { type = number }

resource "helm_release" "kueue" {
  name             = "kueue"
  namespace        = "kueue-system"
  create_namespace = true
  chart            = var.charts.kueue
}

resource "terraform_data" "pause" {
  provisioner "local-exec" { command = "sleep ${var.sleep}" }
  depends_on = [helm_release.kueue]
}

resource "helm_release" "queues" {
  name       = "queues"
  chart      = var.charts.queues
  depends_on = [terraform_data.pause]
}

resource "helm_release" "jobset" {
  name             = "jobset"
  namespace        = "jobset-system"
  create_namespace = true
  chart            = var.charts.jobset
  depends_on       = [helm_release.queues]
}
