apiVersion: v2
name: external-secrets
description: A stand-in for External Secrets' chart, with its keys, its templated CRDs and its controller.
version: 2.9.0
