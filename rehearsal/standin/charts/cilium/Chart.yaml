apiVersion: v2
name: cilium
description: A stand-in for Cilium's chart, with the keys that matter on GKE, its agents and its operator.
version: 1.19.3
