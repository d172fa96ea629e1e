apiVersion: v2
name: external-dns
description: A stand-in for external-dns's chart, with its keys, its CRD and its pod.
version: 1.21.1
