# A cluster and a pool, only ever validated.
terraform {
  required_providers {
    google = { source = "registry.terraform.io/hashicorp/google" }
  }
}

resource "google_container_cluster" "cluster" {
  name                     = "bench"
  location                 = "us-central1"
  initial_node_count       = 1
  remove_default_node_pool = true
}

resource "google_container_node_pool" "gpu" {
  name       = "gpu"
  cluster    = google_container_cluster.cluster.id
  node_count = 1
  node_config {
    machine_type = "a3-highgpu-2g"
    spot         = true
  }
}
