defaultRevision: default
global: {platform: gke}
