# The platform adds the quota without which GKE refuses a critical pod outside kube-system.
global: {platform: gke}
cniBinDir: /home/kubernetes/bin
