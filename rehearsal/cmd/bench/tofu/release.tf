# Objects as one Helm release, which is how Cluster Toolkit applies manifests.
variable "chart" { type = string }

resource "helm_release" "objects" {
  name  = basename(var.chart)
  chart = var.chart
}
