apiVersion: v2
name: cert-manager
description: A stand-in for Jetstack's chart, with its keys, its CRDs that are off by default, and its Job after install.
version: 1.21.1
